package github

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxBody is GitHub's limit on a body, in characters.
const maxBody = 65536

// Draft is an issue as it is sent.
type Draft struct {
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	Labels []string `json:"labels,omitempty"`
}

// Comment is a comment as it is sent.
type Comment struct {
	Body string `json:"body"`
}

// Earshot's part of a body lies between two HTML comments. The second holds hashes of the title and of the
// part as Earshot wrote them, which is how a person's change is noticed without any stored state.
func opening(marker string) string { return "<!-- earshot:" + marker + " -->" }

func closing(marker, titleHash, textHash string) string {
	return fmt.Sprintf("<!-- /earshot:%s title:%s text:%s -->", marker, titleHash, textHash)
}

var (
	openingLine = regexp.MustCompile(`^<!-- earshot:(\w*) -->`)
	closingLine = regexp.MustCompile(`<!-- /earshot:(\w*) title:(\w+) text:(\w+) -->`)
)

// hash ignores the line ends that GitHub's editor changes on every save.
func hash(text string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))))
	return fmt.Sprintf("%x", sum[:6])
}

func wrapInMarkers(marker, title, text string) string {
	return opening(marker) + "\n\n" + strings.TrimSpace(text) + "\n\n" + closing(marker, hash(title), hash(text))
}

// part is a body split around Earshot's markers. Where one is missing, the text runs to that end of the body.
type part struct {
	before, text, after string
	titleHash, textHash string
	intact              bool
}

func split(body, marker string) part {
	var p part
	before, text, opened := strings.Cut(body, opening(marker))
	if p.text = body; opened {
		p.before, p.text = before, text
	}
	for _, m := range closingLine.FindAllStringSubmatch(p.text, -1) {
		if m[1] == marker {
			p.text, p.after, _ = strings.Cut(p.text, m[0])
			p.titleHash, p.textHash, p.intact = m[2], m[3], opened
			break
		}
	}
	return p
}

// revise returns the title and body that bring an issue up to the draft, each empty if it is to stay as it is.
func revise(title, body string, e Edit) (newTitle, newBody string) {
	d, overwrite := e.Draft, e.Overwrite
	m := openingLine.FindStringSubmatch(d.Body)
	if m == nil {
		return "", ""
	}
	marker := m[1]
	p, want := split(body, marker), split(d.Body, marker)
	if !p.intact && !overwrite {
		return "", ""
	}
	// A followed title that still says the same stays as the person typed it.
	outdated := hash(title) == e.FollowedTitle && titleText(PlainTitle(title)) != d.Title
	if overwrite || outdated || hash(title) == p.titleHash {
		p.titleHash = want.titleHash
		if title != d.Title {
			newTitle = d.Title
		}
	}
	fits := utf8.RuneCountInString(p.before+d.Body+p.after) <= maxBody
	if overwrite || (fits && hash(p.text) == p.textHash) {
		p.text, p.textHash = want.text, want.textHash
	}
	newBody = p.before + opening(marker) + p.text + closing(marker, p.titleHash, p.textHash) + p.after
	if overwrite && !fits {
		newBody = d.Body
	}
	if hash(newBody) == hash(body) {
		newBody = ""
	}
	return newTitle, newBody
}
