package domain

import "slices"

// minLikeness is the score below which a problem has too little in common with a report to show to a person.
const minLikeness = 0.12

// WorthNaming leaves out the problems that were only the nearest of an unrelated lot.
func WorthNaming(similar []Similar) []Similar {
	return slices.DeleteFunc(slices.Clone(similar), func(s Similar) bool { return s.Score < minLikeness })
}
