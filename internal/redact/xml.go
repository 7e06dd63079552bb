package redact

import (
	"regexp"
	"strings"
)

var (
	tagEdge     = newClass("<>")
	tagNameChar = newClass(alnumChars + "_-:.")
)

// isTag reports whether the name at start is that of an opening tag, with or without a namespace.
func isTag(text string, start int) bool {
	from := max(start-glance, 0)
	return byteAt(text, from+tagNameChar.skipBack(text[from:], start-from)-1) == '<'
}

// contentAt leads to the text after the opening tag that ends at i. The link has an end if a closing tag follows.
func contentAt(text string, i int) link {
	const cdata = "<![CDATA["
	l := link{strength: assigned, separator: i, value: i + 1}
	text = text[:min(i+recordReach, len(text))]
	start := space.skip(text, i+1)
	if strings.HasPrefix(text[start:], cdata) {
		l.value = start + len(cdata)
		l.end = l.value + max(strings.Index(text[l.value:], "]]>"), 0)
	} else if end := tagEdge.find(text, start); end > start && strings.HasPrefix(text[end:], "</") {
		l.value, l.end = start, space.skipBack(text, end)
	}
	return l
}

// contentAfterTag is contentAt for an i among the tag's attributes.
func contentAfterTag(text string, i int) link {
	end := tagEdge.find(text[:min(i+recordReach, len(text))], i)
	if byteAt(text, end) != '>' || text[end-1] == '/' {
		return link{}
	}
	return contentAt(text, end)
}

var nextCell = regexp.MustCompile(`^:?(?:</\w+>\s*){1,2}<(?:td|dd)\b[^<>]*>`)

// markNextCell handles a name in an HTML table or list, whose value is in the next cell.
func (s *scan) markNextCell(f field) {
	if !strings.HasPrefix(strings.TrimPrefix(s.text[f.end:], ":"), "</") {
		return
	}
	if tags := nextCell.FindString(s.ahead(f.end)); tags != "" {
		if l := contentAt(s.text, f.end+len(tags)-1); l.end > 0 {
			s.markPairs([]cell{{start: f.start, end: f.end}, {start: l.value, end: l.end}}, "")
		}
	}
}

// markElement handles a name that is an attribute's value, and reports whether it was one. The value is in another
// attribute, in the element's text, or in a <value> inside it.
func (s *scan) markElement(f field, keyStart int) bool {
	text := s.text[:min(f.end+recordReach, len(s.text))]
	from := max(keyStart-recordReach, 0)
	open := from + strings.LastIndexAny(text[from:keyStart], "<>")
	end := tagEdge.find(text, keyStart)
	if open < from || text[open] != '<' || byteAt(text, end) != '>' || end < f.end {
		return false
	}
	if s.markValueMember(f, open, end, "") || text[end-1] == '/' {
		return true
	}
	if strings.HasPrefix(text[keyStart:], "id") {
		return true // In HTML, what such an element holds is a caption.
	}
	if l := contentAt(text, end); l.end > 0 {
		s.markValue(f.role, l)
	} else if child := space.skip(text, end+1); byteAt(text, child) == '<' {
		s.markValueMember(f, child, tagNameChar.skip(text, child+1), "")
	}
	return true
}
