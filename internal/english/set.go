// Package english makes the word lists that the readers of agents' text share.
package english

import "strings"

// Set holds the words of a list that white space divides.
func Set(list string) map[string]bool {
	return SetOf(func(word string) string { return word }, list)
}

// SetOf is Set with each word in another form, such as its stem.
func SetOf(form func(string) string, list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[form(word)] = true
	}
	return set
}
