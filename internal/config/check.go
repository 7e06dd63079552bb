package config

import (
	"cmp"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"earshot/internal/domain"
)

// check brings every value to its clean form, fills in what follows from other values, and records the faults.
func (l *loader) check() {
	c := l.cfg
	l.checkLimits(&c.Limits)
	l.checkProxies()
	l.checkPatterns()
	positive(l, "retention_days", c.RetentionDays)
	positive(l, "evidence_timeout", c.EvidenceTimeout)
	checkEnum(l, "discovery.schema_version", &c.Discovery.SchemaVersion, []string{"1.0", "1.1"})
	l.checkPublishing(c.Publishing)
	positive(l, "language_model.calls_per_day", c.LanguageModel.CallsPerDay)
	positive(l, "language_model.source_calls_per_day", c.LanguageModel.SourceCallsPerDay)
	l.checkWorkspaces()
	for i, name := range c.RetiredWorkspaces {
		c.RetiredWorkspaces[i] = strings.ToLower(name)
	}
	l.checkOIDC()
	l.explainIntegrations()
}

func (l *loader) checkLimits(limits *Limits) {
	l.checkBudget("limits", limits.Budget)
	l.checkBudget("limits.tokens", limits.Tokens)
	for i := range limits.Networks {
		network, key := &limits.Networks[i], item("limits.networks", i)
		if !network.CIDR.IsValid() {
			l.fault(key+".cidr", "is required")
		}
		if !l.written(key + ".submissions_per_hour") {
			network.SubmissionsPerHour = max(limits.SubmissionsPerHour, 1)
		}
		if !l.written(key + ".observations_per_hour") {
			network.ObservationsPerHour = max(limits.ObservationsPerHour, 1)
		}
		l.checkBudget(key, network.Budget)
		network.MegabytesPerDay = cmp.Or(network.MegabytesPerDay, limits.MegabytesPerDay)
		network.CallsPerHour = cmp.Or(network.CallsPerHour, limits.CallsPerHour)
	}
	// The narrowest network that holds an address decides its budget.
	slices.SortStableFunc(limits.Networks, func(a, b NetworkBudget) int { return cmp.Compare(b.CIDR.Bits(), a.CIDR.Bits()) })
}

func (l *loader) checkBudget(key string, b Budget) {
	positive(l, key+".submissions_per_hour", b.SubmissionsPerHour)
	positive(l, key+".observations_per_hour", b.ObservationsPerHour)
	if l.written(key + ".megabytes_per_day") {
		positive(l, key+".megabytes_per_day", b.MegabytesPerDay)
	}
	if l.written(key + ".calls_per_hour") {
		positive(l, key+".calls_per_hour", b.CallsPerHour)
	}
}

func (l *loader) checkProxies() {
	for i, proxy := range l.cfg.TrustedProxies {
		if !proxy.IsValid() {
			l.fault(item("trusted_proxies", i), "is empty")
		} else if proxy.Bits() == 0 {
			l.warn(item("trusted_proxies", i), "trusts every address, so any client can choose its own source")
		}
	}
	if header := l.cfg.SourceHeader; header != "" && !httpguts.ValidHeaderFieldName(header) {
		l.fault("source_header", "must be the name of an HTTP header, such as X-Customer-Id")
	} else if header != "" && len(l.cfg.TrustedProxies) == 0 {
		l.warn("source_header", "is ignored until trusted_proxies names who may set it")
	}
}

func (l *loader) checkPatterns() {
	for i, pattern := range l.cfg.Redact.Patterns {
		re, err := regexp.Compile(pattern)
		if bad, ok := errors.AsType[*syntax.Error](err); ok {
			l.fault(item("redact.patterns", i), "is not a regular expression (RE2): %s", bad.Code)
		} else if re.MatchString("") {
			l.fault(item("redact.patterns", i), "matches empty text: use + where it has * or ?")
		}
	}
}

// checkPublishing leaves the intervals alone: zero means no pacing.
func (l *loader) checkPublishing(p Publishing) {
	positive(l, "publishing.github_writes_per_hour", p.GitHubWritesPerHour)
	positive(l, "publishing.timeout", p.Timeout)
	positive(l, "publishing.source_alerts_per_hour", p.SourceAlertsPerHour)
	positive(l, "publishing.source_issues_per_hour", p.SourceIssuesPerHour)
	positive(l, "publishing.source_edits_per_hour", p.SourceEditsPerHour)
	positive(l, "publishing.anonymous_issues_per_hour", p.AnonymousIssuesPerHour)
	positive(l, "publishing.pages_per_hour", p.PagesPerHour)
	positive(l, "publishing.storm_alerts", p.StormAlerts)
	positive(l, "publishing.storm_window", p.StormWindow)
	positive(l, "publishing.storm_quiet", p.StormQuiet)
	positive(l, "publishing.github_poll", p.GitHubPoll)
}

func positive[T ~int | ~int64](l *loader, key string, value T) {
	if value <= 0 {
		l.fault(key, "must be more than 0")
	}
}

// checkEnum gives a value the spelling of the allowed one that it equals, whatever its case.
func checkEnum[T ~string](l *loader, key string, value *T, allowed []T) {
	for _, candidate := range allowed {
		if strings.EqualFold(string(*value), string(candidate)) {
			*value = candidate
			return
		}
	}
	l.fault(key, "must be one of %s", strings.Join(domain.Names(allowed), ", "))
}

func checkEnums[T ~string](l *loader, key string, values, allowed []T) {
	for i := range values {
		checkEnum(l, item(key, i), &values[i], allowed)
	}
}
