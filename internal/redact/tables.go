package redact

import (
	"slices"
	"strings"
)

// aligned is the least padding that divides the columns that command-line tools print.
const aligned = "  "

var delimiters = []string{"|", "│", "┃", "\t", ",", ";"}

// cell is a part of a row, without its quotes and padding.
type cell struct {
	start, end int
	quoted     bool
}

// markTable handles a name that is a cell of CSV, Markdown or a printed table. It heads a column, or its value is in
// the next cell.
func (s *scan) markTable(f field) {
	if f.start < s.tablesRead {
		return
	}
	text := s.text
	delimiter := delimiterBeside(text, f)
	if delimiter == "" {
		return
	}
	newline := lineEnd.find(text[:min(f.end+4*recordReach, len(text))], f.end)
	start, end := s.lineStart(f.start, newline), s.lineEnd(f.end, newline)
	s.tablesRead = max(end, newline)
	header, _ := s.cells(start, end, delimiter)
	if len(header) < 2 || s.markPairs(header, delimiter) || !lineEnd.at(text, end) {
		return
	}
	roles := s.columnRoles(header)
	isSentence := strings.Contains(text[start:end], ", ") && strings.Contains(text[start:end], ":")
	if roles == nil || isSentence || s.continuesTable(start, delimiter, len(header)) {
		return
	}
	s.markRows(roles, end, delimiter)
}

// markRows marks the lines that follow the line break at newline, for as long as they have the header's columns.
func (s *scan) markRows(roles []role, newline int, delimiter string) {
	for end := newline; lineEnd.at(s.text, end); s.tablesRead = end {
		start := lineEnd.skip(s.text, end)
		if strings.Count(s.text[end:start], "\n") > 1 && delimiter == "," {
			return // What follows an empty line is prose, which has commas too.
		}
		end = s.lineEnd(start, newline)
		if isRule(s.text[start:end]) {
			continue
		}
		row, _ := s.cells(start, end, delimiter)
		if delimiter == aligned && len(row) == len(roles)+1 {
			row = row[1:] // A data frame numbers its rows.
		}
		if len(row) != len(roles) {
			return
		}
		s.markRow(roles, row)
		s.markPairs(row, delimiter)
	}
}

// isRule reports whether a line is only drawn, as under a header.
func isRule(line string) bool { return !alnum.any(line) && !strings.ContainsFunc(line, isLetter) }

// delimiterBeside returns what parts the name from the next cell or, at the end of a line, from the last.
func delimiterBeside(text string, f field) string {
	end := nameCloser.skip(text, f.end)
	next := spaces.skip(text, end)
	from := max(f.start-glance/2, 0)
	before := text[from : from+cellChar.skipBack(text[from:], f.start-from)]
	for _, delimiter := range delimiters {
		if strings.HasPrefix(text[next:], delimiter) || lineEnd.at(text, next) && strings.HasSuffix(before, delimiter) {
			return delimiter
		}
	}
	if next-end >= len(aligned) || lineEnd.at(text, next) && strings.Contains(text[from+len(before):f.start], aligned) {
		return aligned
	}
	return ""
}

var (
	spaces   = newClass(" ")
	cellChar = newClass(alnumChars + quoteChars + " _-.")
)

// endsLine reports whether byte i ends a line. In a table inside a JSON string, the string's own quotes do so too:
// they are escaped less than the table's line break, which is at newline.
func (v *view) endsLine(i, newline int) bool {
	if v.text[i] != '"' || !lineEnd.at(v.text, newline) {
		return lineEnd[v.text[i]]
	}
	return v.urlDepth(newline) == 0 && len(v.spelling(i)) < len(v.spelling(newline))
}

func (v *view) lineStart(i, newline int) int {
	for limit := max(i-4*recordReach, 0); i > limit && !v.endsLine(i-1, newline); {
		i--
	}
	return i
}

func (v *view) lineEnd(i, newline int) int {
	for i < len(v.text) && !v.endsLine(i, newline) {
		i++
	}
	return i
}

// continuesTable reports whether the line before start is a row too, so that the one at start is no header.
func (v *view) continuesTable(start int, delimiter string, columns int) bool {
	end := lineEnd.skipBack(v.text, start)
	if end == start {
		return false
	}
	start = v.lineStart(end, end)
	if isRule(v.text[start:end]) {
		end = lineEnd.skipBack(v.text, start) // Pass the rule under the header.
		start = v.lineStart(end, end)
	}
	row, _ := v.cells(start, end, delimiter)
	return len(row) == columns
}

// cells splits the text from i at each delimiter outside quotes and brackets. It stops at limit, or at a bracket that
// closes the list that it started in, and returns where.
func (v *view) cells(i, limit int, delimiter string) (row []cell, end int) {
	text := v.text[:limit]
	for {
		i = spaces.skip(text, lineEnd.skip(text, spaces.skip(text, i)))
		c := cell{start: i}
		if quote.at(text, i) {
			end := v.quotedEnd(i, limit)
			for quote.at(text, end) && byteAt(text, end+1) == text[i] {
				end = v.quotedEnd(end+1, limit) // CSV and SQL escape a quote by doubling it.
			}
			c, i = cell{i + 1, end, true}, min(end+1, limit)
		}
		i = cellEnd(text, i, delimiter)
		if !c.quoted {
			c.end = max(space.skipBack(text, i), c.start)
		}
		if c.start < c.end || delimiter != aligned {
			row = append(row, c)
		}
		if !strings.HasPrefix(text[i:], delimiter) {
			return row, i
		}
		i += len(delimiter)
	}
}

func cellEnd(text string, i int, delimiter string) int {
	if delimiter != "," {
		if n := strings.Index(text[i:], delimiter); n >= 0 {
			return i + n
		}
		return len(text)
	}
	for depth := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '(' || c == '[':
			depth++
		case depth > 0 && (c == ')' || c == ']'):
			depth--
		case depth == 0 && (c == ',' || (c == ')' || c == ']') && !alnum.at(text, i+1)):
			return i
		}
	}
	return i
}

// cellRole returns the role of a cell that holds a name, and false if it holds anything else.
func (s *scan) cellRole(c cell) (role, bool) {
	const maxSpaces = 4
	name := strings.Trim(s.text[c.start:c.end], "*`")
	// A sentence may lead up to the first cell.
	name = strings.TrimSpace(name[strings.LastIndexByte(name, ':')+1:])
	if strings.Count(name, " ") > maxSpaces || strings.HasPrefix(name, "/") {
		return harmless, false
	}
	if name == "" {
		return harmless, true
	}
	r := strengthen(roleOf(name), name, 0, len(name))
	if r == harmless {
		r = labelAt(name, len(name)).role
	}
	if !r.hasValue() {
		r = harmless
	}
	return r, !digit.at(name, 0)
}

// columnRoles returns nil unless every cell is a name.
func (s *scan) columnRoles(header []cell) []role {
	roles := make([]role, len(header))
	for i, c := range header {
		var ok bool
		if roles[i], ok = s.cellRole(c); !ok {
			return nil
		}
	}
	return roles
}

// markPairs marks each cell that follows its name in one row, and reports whether any did. Since a header looks much
// the same, a value of letters alone counts only in a row of two cells.
func (s *scan) markPairs(row []cell, delimiter string) (marked bool) {
	row = slices.DeleteFunc(slices.Clone(row), func(c cell) bool { return c.start == c.end })
	// Commas part the words of a sentence and the items of a list too.
	if (delimiter == "," || delimiter == ";") && (len(row) != 2 || blank.at(s.text, row[1].start-1)) {
		return false
	}
	for i := 1; i < len(row); i++ {
		r, _ := s.cellRole(row[i-1])
		other, _ := s.cellRole(row[i])
		value := s.text[row[i].start:row[i].end]
		if r == harmless || r == maybePerson || other != harmless || !r.isPersonal() && isOutcome(value) {
			continue
		}
		chosen := !isWords(value) && !space.any(value)
		if r.isPersonal() {
			chosen = digit.any(value)
		}
		if chosen || len(row) == 2 && isChosenCell(r, value) {
			marked = s.markCell(r, row[i], row) || marked
		}
	}
	return marked
}

// isOutcome reports whether a cell holds a status, a measurement or a type, as tables about a field do.
func isOutcome(value string) bool {
	return statusCode.MatchString(value) || errorCode.MatchString(value) ||
		(isTechnical(value) || strings.ContainsAny(value, "/=")) && !looksGenerated(value)
}

func isChosenCell(r role, value string) bool {
	if r == personName {
		return isChosenWord(value)
	}
	isCaption := upper.at(value, 0) && r != passwordName || strings.ContainsAny(value, " _")
	return isChosenWord(value) && !isCaption
}

func (s *scan) markRow(roles []role, row []cell) {
	for i, r := range roles {
		if r != harmless {
			s.markCell(r, row[i], row)
		}
	}
}

func (s *scan) markCell(r role, c cell, row []cell) bool {
	if isRule(s.text[c.start:c.end]) {
		return false
	}
	if r == maybePerson {
		s.suspects = append(s.suspects, suspect{c.start, c.end, row[0].start, row[len(row)-1].end, kindName})
		return false
	}
	return s.markValue(r, link{strength: assigned, separator: c.start, value: c.start, end: c.end}) > 0
}
