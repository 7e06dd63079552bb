package main

import (
	"bytes"
	"strings"
)

// search looks for a few texts in all that is written to it, and keeps only which it has seen. A long run stores
// gigabytes. A text must come whole in one write.
type search struct {
	// anyCase is in lower case, and is matched in any, since a search index folds it. exact is matched as it is.
	anyCase [][]byte
	exact   []string
	seen    map[string]bool
	size    int
}

func newSearch(hidden secrets, exact ...string) *search {
	s := &search{exact: exact, seen: map[string]bool{}}
	for _, secret := range hidden {
		s.anyCase = append(s.anyCase, []byte(strings.ToLower(secret.value)))
	}
	return s
}

func (s *search) found(secret secret) bool { return s.seen[strings.ToLower(secret.value)] }

func (s *search) Write(text []byte) (int, error) {
	s.size += len(text)
	for _, wanted := range s.exact {
		if !s.seen[wanted] && bytes.Contains(text, []byte(wanted)) {
			s.seen[wanted] = true
		}
	}
	lower := lowerASCII(text)
	for _, wanted := range s.anyCase {
		if bytes.Contains(lower, wanted) {
			s.seen[string(wanted)] = true
		}
	}
	return len(text), nil
}

// lowerASCII is several times as fast as bytes.ToLower on binary data.
func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return lower
}
