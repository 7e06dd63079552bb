package redact

import (
	"regexp"
	"strings"
)

// copyRows leads from the columns to the rows in a dump of Postgres.
const copyRows = ") FROM stdin;"

var (
	nameListChar = newClass(alnumChars + quoteChars + spaceChars + "_-.,")
	opener       = newClass("([")
	listCloser   = newClass(")]")
	// firstRow leads from a list of columns to the rows: SQL's VALUES, Postgres's "Key (a)=(1)", a JSON result set.
	firstRow = regexp.MustCompile(`^[)\]]\s*(?:(?i:values)\s*\(|=\s*\(|,\s*['"](?:rows|values|data)['"]:\s*\[\s*\[|` +
		`,\s*\[)`)
	// nextRow also leads from a row of placeholders to the parameters that a driver logs for them.
	nextRow = regexp.MustCompile(`^[)\]](?:\s*,\s*|[^\n(]{0,40}\s*\[?(?i:parameters|params|bindings|` +
		`args)['"]?[:=]\s*\[?)[(\[]`)
)

// markTuples handles a name in a bracketed list of columns, which bracketed rows follow.
func (s *scan) markTuples(f field) {
	text := s.text
	next := space.skip(text, quote.skip(text, f.end))
	if f.start < s.listsRead || !listCloser.at(text, next) && byteAt(text, next) != ',' {
		return
	}
	start := s.listsRead + nameListChar.skipBack(text[s.listsRead:], f.start-s.listsRead)
	end := nameListChar.skip(text, f.end)
	s.listsRead = end
	if !opener.at(text, start-1) || !listCloser.at(text, end) {
		return
	}
	header, _ := s.cells(start, end, ",")
	roles := s.columnRoles(header)
	if roles != nil && strings.HasPrefix(text[end:], copyRows) {
		s.markRows(roles, end+len(copyRows), "\t")
		return
	}
	lead := firstRow.FindString(text[end:min(end+glance, len(text))])
	// Lists that merely follow each other are a table only if they are too wide to be pairs.
	if roles == nil || !strings.ContainsAny(lead, "(:") && len(header) <= 2 {
		return
	}
	for ; lead != ""; lead = nextRow.FindString(text[end:min(end+glance, len(text))]) {
		var row []cell
		row, end = s.cells(end+len(lead), len(text), ",")
		if s.listsRead = end; len(row) != len(header) {
			return
		}
		for i, c := range row {
			// What SQL leaves without quotes is a parameter or a call, unless it is a number.
			if !c.quoted && !strings.Contains(lead, "=") && !digit.all(text[c.start:c.end]) {
				row[i].end = c.start
			}
		}
		s.markRow(roles, row)
	}
}
