package triage

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"earshot/internal/surface"
)

type factKind uint8

const (
	factStatus factKind = iota
	factSymptom
	factAction
	factContrast
	factSubject
	factSyntax
	// factName is a field, code, id, path, URL, file, flag or version.
	factName
	factMeasure
	factKinds
	idiom
)

const (
	// A longer token is encoded data.
	maxTokenBytes = 200
	// factsPerKind bounds memory. Every part of the score is full long before.
	factsPerKind = 2048
)

// facts are the distinct things that some text states. Being sets, they gain nothing from repetition.
type facts [factKinds]map[string]bool

func (f *facts) add(kind factKind, value string) {
	if f[kind] == nil {
		f[kind] = map[string]bool{}
	}
	if len(f[kind]) < factsPerKind {
		f[kind][value] = true
	}
}

func (f *facts) merge(other *facts) {
	for kind := range factKinds {
		for value := range other[kind] {
			if f[kind] == nil {
				f[kind] = map[string]bool{}
			}
			f[kind][value] = true
		}
	}
}

// beyond counts the facts of a kind that the others lack.
func (f *facts) beyond(other *facts, kind factKind) float64 {
	n := 0.0
	for value := range f[kind] {
		if !other[kind][value] {
			n++
		}
	}
	return n
}

func (f *facts) count(kind factKind) float64 { return float64(len(f[kind])) }

func factsOf(texts ...string) *facts {
	f := &facts{}
	for _, text := range texts {
		for _, status := range surface.Statuses(text) {
			f.add(factStatus, strconv.Itoa(status))
		}
		for _, mark := range syntax {
			if strings.Contains(text, mark) {
				f.add(factSyntax, mark)
			}
		}
		previous := ""
		for token := range strings.FieldsFuncSeq(text, isSeparator) {
			if token = strings.TrimRight(token, "./-+"); token != "" && len(token) <= maxTokenBytes {
				lower := strings.ToLower(token)
				f.read(previous, lower, token)
				previous = lower
			}
		}
	}
	return f
}

func isSeparator(r rune) bool {
	// Chinese and Japanese put no space around a name or number.
	if r > unicode.MaxLatin1 {
		return true
	}
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./+@%", r)
}

const syllables = `[a-z]{0,3}(?:[aeiouy]{1,3}[b-df-hj-np-tv-z]{0,4})+`

var (
	plainWord = regexp.MustCompile(`^` + syllables + `$`)
	number    = regexp.MustCompile(`^-?\d{1,9}(?:\.\d{1,4})?$`)
	measure   = regexp.MustCompile(`^(?i)\d{1,9}(?:\.\d{1,4})?(?:ms|s|[kmg]i?b|%)$|^\d{1,6}\.\d{1,3}$`)
	name      = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`/{1,2}(?:v\d|` + syllables + `)[/.-][\w./%@+-]+`,          // path, or URL after its scheme
		`[\w./-]+\.(?:go|py|[jt]sx?|java|rb|rs|php|cs|json|ya?ml)`, // file
		`[a-z]{2,8}_[A-Za-z]*\d[A-Za-z0-9]{2,}`,                    // prefixed id
		`[A-Z]{2,8}-\d{1,6}`,                                       // ticket-like key
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`,              // UUID
		`v?\d{1,3}\.\d{1,3}\.\d{1,3}`,                              // version
		`\d{4}-\d\d-\d\d(?:T\d\d)?`,                                // date
		`--` + syllables + `(?:-[a-z]+)*`,                          // flag
		`[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+`,                      // e-mail address
		`E(?:CONN|NOT|TIMED|ACC|NOENT|PIPE)[A-Z]*`,                 // errno
		`(?:X|Content|Retry|If|Cache|Idempotency)(?:-[A-Z][A-Za-z]+)+`,
	}, "|") + `)$`)
)

// read takes a token and the one before it in lower case, and the token as written.
func (f *facts) read(previous, lower, token string) {
	root := stem(lower)
	kind, paired := pairs[[2]string{previous, lower}]
	if units[root] && number.MatchString(previous) {
		f.add(factMeasure, previous)
	}
	switch {
	case kind == idiom:
	case paired:
		f.add(kind, previous+" "+lower)
	case contrasts[lower]:
		f.add(factContrast, lower)
	case symptoms[root]:
		f.add(factSymptom, root)
	case actions[lower]:
		f.add(factAction, root)
	case subjects[root]:
		f.add(factSubject, root)
	case !strings.ContainsFunc(token[1:], isNotLower):
	case token[0] <= '9' && measure.MatchString(token):
		f.add(factMeasure, strings.TrimRightFunc(token, unicode.IsLetter))
	case len(f[factName]) < factsPerKind && (isIdentifier(token) || strings.ContainsAny(token, "_-./E") && name.MatchString(token)):
		f.add(factName, lower)
	}
}

func isNotLower(r rune) bool { return !unicode.IsLower(r) }

// isIdentifier reports whether a token is words joined as in code: due_date, INVALID_TYPE, pageSize,
// KeyError or user.email. Random characters fail because their parts cannot be pronounced.
func isIdentifier(token string) bool {
	parts, long, start := 0, false, 0
	for i := 1; i <= len(token); i++ {
		joint := i == len(token) || token[i] == '_' || token[i] == '.'
		if !joint && (!isUpper(token[i]) || isUpper(token[i-1]) || i == start) {
			continue
		}
		part := strings.ToLower(token[start:i])
		known := subjects[stem(part)] || nameParts[part]
		if !known && (len(part) < 3 || !plainWord.MatchString(part)) {
			return false
		}
		parts, long, start = parts+1, long || len(part) > 3 || known && len(part) > 2, i
		if joint {
			start++
		}
	}
	return parts > 1 && long
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
