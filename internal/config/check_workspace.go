package config

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Small container images have no zone files.

	"github.com/getkin/kin-openapi/openapi3"

	"earshot/internal/apispec/openapi"
	"earshot/internal/domain"
)

const defaultRemindAfter = 4 * time.Hour

var nameForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// usedNames remembers which key first used each name that must be unique.
type usedNames map[string]string

func (l *loader) checkUnique(taken usedNames, key, name string) {
	if first, ok := taken[strings.ToLower(name)]; ok && name != "" {
		l.fault(key, "repeats %s", first)
		return
	}
	taken[strings.ToLower(name)] = key
}

func (l *loader) checkName(taken usedNames, key, name string) {
	if !nameForm.MatchString(name) {
		l.fault(key, "is required, and may have up to 64 ASCII letters, digits, dots, dashes and underscores")
	}
	l.checkUnique(taken, key, name)
}

func (l *loader) checkWorkspaces() {
	c := l.cfg
	names := usedNames{domain.PlatformWorkspace: "the built-in workspace, which is set under the top-level key platform"}
	domains, deployments := usedNames{}, usedNames{}
	for i := range c.Workspaces {
		w, key := &c.Workspaces[i], item("workspaces", i)
		w.Name = strings.ToLower(w.Name)
		if len(c.Workspaces) == 1 {
			w.Name = cmp.Or(w.Name, domain.DefaultWorkspace)
		} else if len(w.Domains) == 0 {
			l.warn(key, "has no domains, so only its deployments' reports reach it")
		}
		l.checkName(names, key+".name", w.Name)
		l.checkDomains(key+".domains", w.Domains)
		w.Domains = distinct(w.Domains)
		for j, name := range w.Domains {
			l.checkUnique(domains, item(key+".domains", j), name)
		}
		l.checkWorkspace(key, w, deployments)
	}
	for _, key := range []string{"platform.name", "platform.domains", "platform.deployments"} {
		if l.written(key) {
			l.fault(key, "cannot be set: the platform takes what no workspace does")
		}
	}
	l.checkWorkspace("platform", &c.Platform, deployments)
	l.applyVariables()
	if lone := &c.Workspaces[0]; len(c.Workspaces) == 1 && c.Platform.Slack.Channel == "" {
		c.Platform.Slack.Channel = lone.Slack.Channel
		// A channel that is only being previewed must not be written to by way of the platform.
		c.Platform.Preview = c.Platform.Preview || lone.Preview && !l.written("platform.preview")
	}
}

func (l *loader) applyVariables() {
	w := l.cfg.Workspace(domain.DefaultWorkspace)
	if len(l.cfg.Workspaces) == 1 {
		w = &l.cfg.Workspaces[0]
	}
	apply := func(name, value string, setting func() *string) {
		switch {
		case value == "":
		case w == nil:
			l.warn(name, "is ignored: there are several workspaces, and none is named default")
		case *setting() == "":
			*setting() = value
		case *setting() != value:
			l.warn(name, "is ignored: the file gives workspace %s its own", w.Name)
		}
	}
	apply("EARSHOT_SLACK_CHANNEL", l.cfg.Env.Slack.Channel, func() *string { return &w.Slack.Channel })
	apply("EARSHOT_GITHUB_REPO", l.cfg.Env.GitHub.Repo, func() *string { return &w.GitHub.Repo })
}

func (l *loader) checkWorkspace(key string, w *Workspace, deployments usedNames) {
	if !l.written(key + ".alert.remind_after") {
		w.Alert.RemindAfter = defaultRemindAfter
	}
	l.checkTargets(key, &w.Targets)
	l.checkTraces(key+".traces", w.Traces)
	l.checkSummary(key+".summary", &w.Summary)
	l.checkSteps(key+".steps", w.Steps)
	l.checkWebhooks(key+".webhooks", w)
	l.checkRoutes(key+".routes", w.Routes)
	for i := range w.SourcePaths {
		source, key := &w.SourcePaths[i], item(key+".source_paths", i)
		l.checkMatch(key+".match", &source.Match)
		if source.Paths = distinct(source.Paths); len(source.Paths) == 0 {
			l.fault(key+".paths", "is required")
		}
	}
	teams := usedNames{}
	for i, team := range w.Teams {
		key := item(key+".teams", i)
		if team.Name == "" || team.Slack.Channel == "" {
			l.fault(key, "needs a name and a slack.channel")
		}
		l.checkUnique(teams, key+".name", team.Name)
		l.checkChannel(key+".slack.channel", team.Slack.Channel)
	}
	docs := []*openapi3.T{l.document(key+".openapi", &w.OpenAPI)}
	for i := range w.Deployments {
		key := item(key+".deployments", i)
		l.checkName(deployments, key+".name", w.Deployments[i].Name)
		l.checkDeployment(key, &w.Deployments[i])
		docs = append(docs, w.Deployments[i].document)
	}
	w.catalog = newCatalog(docs)
}

func (l *loader) checkRoutes(key string, routes []Route) {
	names, lines := usedNames{}, l.lines
	for i := range routes {
		route, key := &routes[i], item(key, i)
		if route.Name == "" {
			l.fault(key+".name", "is required")
		}
		l.checkUnique(names, key+".name", route.Name)
		l.checkMatch(key+".match", &route.Match)
		l.checkTargets(key, &route.Targets)
		if route.Priority != "" {
			checkEnum(l, key+".priority", &route.Priority, domain.Priorities)
		}
		route.written = func(child string) bool { return lines[key+"."+child] > 0 }
		if route.Match.isEmpty() && i < len(routes)-1 {
			l.warn(key, "matches every problem, so the routes after it are never used")
		}
	}
}

func (l *loader) checkSummary(key string, s *Summary) {
	if at, err := time.Parse("15:04", s.At); err == nil {
		s.At = at.Format("15:04")
	} else if s.At = strings.ToLower(s.At); s.At != "" && s.At != "off" {
		l.fault(key+".at", "must be a time of day from 00:00 to 23:59, or off")
	}
	if _, err := time.LoadLocation(s.Timezone); err != nil {
		l.fault(key+".timezone", "must be a zone such as Europe/Berlin or UTC")
	}
}

// document makes the path absolute and parses its file, once however many keys name it.
func (l *loader) document(key string, path *string) *openapi3.T {
	if *path == "" {
		return nil
	}
	if strings.Contains(*path, "://") {
		l.fault(key, "must be the path of a file: download the description first")
		return nil
	}
	*path = l.besideConfig(*path)
	doc, seen := l.documents[*path]
	if !seen {
		var err error
		if doc, err = openapi.Load(*path, l.readFile); err != nil {
			l.fault(key, "cannot be used: %v", err)
		}
		l.documents[*path] = doc
	}
	return doc
}
