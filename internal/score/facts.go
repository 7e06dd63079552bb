package score

import (
	"maps"
	"slices"
)

type factKind uint8

const (
	factStatus factKind = iota
	factSymptom
	// factDenial is a symptom put as what did not happen.
	factDenial
	factAction
	factContrast
	factSubject
	factSyntax
	// factName is a field, code, id, path, URL, file, flag or version.
	factName
	factMeasure
	factKinds
	noFact
)

// facts are the distinct things that some text states. Being sets, they gain nothing from repetition.
type facts [factKinds]map[string]bool

func (f *facts) add(kind factKind, value string) {
	if f[kind] == nil {
		f[kind] = map[string]bool{}
	}
	f[kind][value] = true
}

// beyond counts the facts of a kind that the others lack.
func (f *facts) beyond(kind factKind, others ...*facts) float64 {
	n := 0.0
	for value := range f[kind] {
		if !slices.ContainsFunc(others, func(other *facts) bool { return other[kind][value] }) {
			n++
		}
	}
	return n
}

func (f *facts) count(kind factKind) float64 { return float64(len(f[kind])) }

func (f *facts) clone() facts {
	var copied facts
	for kind := range f {
		copied[kind] = maps.Clone(f[kind])
	}
	return copied
}
