// Package version records what a screen showed of a problem or a report, so that a command can be bound to it.
//
// A version holds a short hash of each aspect that a person may decide on, and says how much of the agent's text was
// on the screen. Nothing is stored: equal states give equal versions, and counts are no part of one.
package version

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/store"
)

// Aspect is a part of a problem or report that changes apart from the others. Its value is its letter in a version.
type Aspect byte

// The aspects.
const (
	// Text is a problem's title and account.
	Text Aspect = 't'
	// Status is what has been decided about a problem, and which workspace has it.
	Status      Aspect = 's'
	Criticality Aspect = 'c'
	Workaround  Aspect = 'w'
	Assignee    Aspect = 'a'
	// Priority is the one that an operator chose.
	Priority Aspect = 'p'
	// Report is what has been decided about one report, and Grouping is the problem that holds it.
	Report   Aspect = 'r'
	Grouping Aspect = 'g'
)

// View is how much of a report was on a screen.
type View struct {
	Extent domain.Extent
	// Evidence counts from the report's first piece. Evidence is only ever appended.
	Evidence int
}

// Version is what one screen showed. The zero value binds a command to nothing.
type Version struct {
	View
	hashes map[Aspect]string
}

// Of returns the version of a problem.
func Of(p *store.Problem) Version {
	v := Version{hashes: map[Aspect]string{
		Text:       hash(p.ID, p.Shown(), p.Title),
		Workaround: hash(p.Workaround, p.Public),
		Assignee:   hash(p.Assignee),
		Priority:   hash(p.Priority),
	}}
	v.addStatus(p)
	return v
}

// OfReport returns the version of a report and of its problem's status. The problem is nil while it has none.
func OfReport(id string, own domain.Status, rejected bool, p *store.Problem) Version {
	v := Version{hashes: map[Aspect]string{Report: hash(id, own, rejected)}}
	if p != nil {
		v.hashes[Grouping] = hash(p.ID)
		v.addStatus(p)
	}
	return v
}

func (v Version) addStatus(p *store.Problem) {
	v.hashes[Status] = hash(p.Workspace, p.Status, p.Resolution, p.FixedIn, p.AcceptedAt != nil, p.Snooze != nil)
	v.hashes[Criticality] = hash(p.Criticality > domain.NotCritical)
}

func hash(values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return hex.EncodeToString(sum[:3])
}

// Showing returns the version for a screen that shows that much.
func (v Version) Showing(view View) Version {
	v.View = view
	return v
}

// After returns the version for someone who saw v and then made a change, from before to after. They know the outcome
// of their change, but not what others had changed unseen, nor any text that it brought up.
func (v Version) After(before, after Version) Version {
	v.hashes = maps.Clone(v.hashes)
	for aspect, seen := range v.hashes {
		if aspect != Text && seen == before.hashes[aspect] && after.Has(aspect) {
			v.hashes[aspect] = after.hashes[aspect]
		}
	}
	return v
}

// Has reports whether the version covers the aspect.
func (v Version) Has(aspect Aspect) bool { return v.hashes[aspect] != "" }

// Changed returns those of the aspects that both versions cover and that differ.
func (v Version) Changed(now Version, aspects []Aspect) []Aspect {
	return slices.DeleteFunc(slices.Clone(aspects), func(a Aspect) bool {
		return !v.Has(a) || !now.Has(a) || v.hashes[a] == now.hashes[a]
	})
}

// String returns the form that screens carry, such as "3.2-c5d41f0-s9a0be2-t77c1d8-w01ba47".
func (v Version) String() string {
	text := fmt.Sprintf("%d.%d", v.Extent, v.Evidence)
	for _, aspect := range slices.Sorted(maps.Keys(v.hashes)) {
		text += "-" + string(aspect) + v.hashes[aspect]
	}
	return text
}

var format = regexp.MustCompile(`^([0-3])\.(\d{1,2})((?:-[a-z][0-9a-f]{6})+)$`)

// Parse reads what String wrote.
func Parse(text string) (Version, error) {
	parts := format.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return Version{}, errors.New("is not a version that Earshot showed")
	}
	extent, _ := strconv.ParseInt(parts[1], 10, 16) // The pattern admits only digits.
	evidence, _ := strconv.Atoi(parts[2])
	v := Version{View{domain.Extent(extent), evidence}, map[Aspect]string{}}
	for part := range strings.SplitSeq(parts[3][1:], "-") {
		v.hashes[Aspect(part[0])] = part[1:]
	}
	return v, nil
}
