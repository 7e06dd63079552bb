package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/domain"
)

// routeVerdict is what `earshot routes test` prints.
type routeVerdict struct {
	Workspace   string       `json:"workspace"`
	Criticality string       `json:"criticality"`
	Route       domain.Route `json:"route"`
	Skipped     []string     `json:"skipped,omitempty"`
}

// verdictLine is a line of the output, which --expect can name.
type verdictLine struct {
	key    string
	values []string
}

func (l verdictLine) String() string { return cmp.Or(strings.Join(l.values, ", "), "none") }

func (v routeVerdict) lines() []verdictLine {
	r := v.Route
	return []verdictLine{
		{"workspace", []string{v.Workspace}}, {"criticality", []string{v.Criticality}}, {"route", []string{r.Name}},
		{"team", []string{r.Team}}, {"owners", r.Owners}, {"channel", []string{r.Channel}}, {"repo", []string{r.Repo}},
		{"labels", r.Labels}, {"assignees", r.Assignees}, {"paths", r.Paths}, {"preview", []string{strconv.FormatBool(r.Preview)}},
		{"priority", []string{string(cmp.Or(r.Priority, domain.PriorityNormal))}},
		{"alert", []string{string(cmp.Or(r.Alert.When, domain.AlertCritical))}},
		{"issue", []string{string(r.Issue.WithDefaults().When)}}, {"pagerduty", []string{r.Page.Service}},
	}
}

func (v routeVerdict) print(out io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(v)
	}
	var text strings.Builder
	for _, line := range v.lines() {
		fmt.Fprintf(&text, "%-12s %s\n", line.key, line)
	}
	fmt.Fprintf(&text, "\n%s\n", v.Route.Reason)
	for _, skipped := range v.Skipped {
		fmt.Fprintf(&text, "Skipped %s.\n", skipped)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// check returns every expectation that does not hold. A list holds a value if any of its items is that value.
func (v routeVerdict) check(expectations []string) error {
	var unmet []error
	lines := v.lines()
	for _, expectation := range expectations {
		key, want, keyed := strings.Cut(expectation, "=")
		if !keyed {
			key, want = "route", key
		}
		key, want = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(want)
		is := func(value string) bool { return strings.EqualFold(value, want) }
		switch i := slices.IndexFunc(lines, func(line verdictLine) bool { return line.key == key }); {
		case i < 0:
			unmet = append(unmet, fmt.Errorf("--expect %s: %s is not a key of the output, such as route, team or channel", expectation, key))
		case !is(lines[i].String()) && (want == "" || !slices.ContainsFunc(lines[i].values, is)):
			unmet = append(unmet, fmt.Errorf("expected %s %q, got %s", key, want, lines[i]))
		}
	}
	return errors.Join(unmet...)
}
