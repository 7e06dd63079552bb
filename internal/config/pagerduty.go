package config

import (
	"strings"
	"unicode"

	"earshot/internal/domain"
)

// routingKeyLength is that of every integration key that PagerDuty issues.
const routingKeyLength = 32

// PagerDutyTarget names the service that a route's critical problems page.
type PagerDutyTarget struct {
	RoutingKey Secret `yaml:"routing_key"`
	MinSources int    `yaml:"min_sources"`
}

// Rule returns what a problem's route may store and show. It is zero if nobody is paged.
func (t PagerDutyTarget) Rule() domain.PageRule {
	if t.RoutingKey == "" {
		return domain.PageRule{}
	}
	return domain.PageRule{Service: "service-" + t.RoutingKey.fingerprint(), MinSources: t.MinSources}
}

// HasUsualKey reports whether the key is as long as PagerDuty's are.
func (t PagerDutyTarget) HasUsualKey() bool { return len(t.RoutingKey) == routingKeyLength }

// PagerDutyTargets returns the services that the workspace's problems can page, by their PageRule's name for them.
func (w *Workspace) PagerDutyTargets() map[string]PagerDutyTarget {
	targets := map[string]PagerDutyTarget{w.PagerDuty.Rule().Service: w.PagerDuty}
	for i := range w.Routes {
		targets[w.Routes[i].PagerDuty.Rule().Service] = w.Routes[i].PagerDuty
	}
	delete(targets, "")
	return targets
}

// RoutingKey returns a service's key, or "" if no workspace has it any more.
func (c *Config) RoutingKey(service string) Secret {
	for _, w := range c.AllWorkspaces() {
		if target, ok := w.PagerDutyTargets()[service]; ok {
			return target.RoutingKey
		}
	}
	return ""
}

func (l *loader) checkPagerDuty(key string, t *Targets) {
	target := &t.PagerDuty
	if l.written(key + ".min_sources") {
		positive(l, key+".min_sources", target.MinSources)
	}
	key += ".routing_key"
	if !l.expand(key, &target.RoutingKey) || target.RoutingKey == "" {
		return
	}
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	switch {
	case strings.ContainsFunc(string(target.RoutingKey), foreign):
		l.fault(key, "must be an integration key of Events API v2, or ${NAME} for a variable that holds one")
	case !target.HasUsualKey():
		l.warn(key, "does not have the %d characters of PagerDuty's integration keys", routingKeyLength)
	case t.Alert.When == domain.AlertNever:
		l.warn(key, "pages nobody for these problems, since alert.when is never")
	}
}
