package match

import (
	"fmt"
	"slices"
	"strings"
)

// sharedWords returns the places of p's telling terms that the family uses too.
func sharedWords(p *Profile, family []*Profile) (places []int) {
	for i, t := range p.terms {
		if t.telling() && slices.ContainsFunc(family, func(other *Profile) bool { return other.has(t.hash) }) {
			places = append(places, i)
		}
	}
	return places
}

func (c *Corpus) explainJoining(doc *Doc, f *fit) string {
	points := []string{[...]string{"Another operation", "Possibly the same operation", "Same operation"}[f.operation]}
	if f.status == same {
		points = append(points, fmt.Sprintf("same status %d", doc.Status))
	}
	if f.code == same {
		points = append(points, "same error code")
	}
	if !f.sureAlone() {
		return strings.Join(points, ", ") + ", and no other problem has that."
	}
	points = append(points, fmt.Sprintf("%d telling words in common", len(sharedWords(doc.Profile, f.Profiles))))
	return fmt.Sprintf("%s. Likeness %.2f, where %.2f is needed.", strings.Join(points, ", "), f.likeness, f.need-f.lag)
}

func explainFounding(fits []*fit) string {
	if len(fits) == 0 {
		return "No earlier problem is like it."
	}
	nearest := fits[0]
	why := nearest.obstacle
	switch {
	case why != "":
	case nearest.lopsided:
		why = "one of the two says too little to be sure"
	default:
		why = fmt.Sprintf("its likeness is %.2f, where %.2f is needed", nearest.likeness, nearest.need)
	}
	return fmt.Sprintf("The nearest problem is %s, but %s.", nearest.ProblemID, why)
}
