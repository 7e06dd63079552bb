package route

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"earshot/internal/domain"
)

// ownerRule is a line of CODEOWNERS. One with no owners takes the files from those of earlier lines.
type ownerRule struct {
	globs  []string
	owners []string
}

func (r ownerRule) matches(name string) bool {
	return slices.ContainsFunc(r.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

var (
	// ruleLine splits a line into its pattern, which may hold escaped spaces, and its owners, up to any comment.
	ruleLine  = regexp.MustCompile(`^((?:\\.|\S)+)([^#]*)`)
	ownerName = regexp.MustCompile(`^[\w.%+'-]*@[\w./-]+$`)
	// bracket matches those that are escaped too, so that they can be told from the rest.
	bracket     = regexp.MustCompile(`\\.|[\[\]{}]`)
	escapedChar = regexp.MustCompile(`\\.`)
)

// parseCodeOwners returns the rules, and a sentence for each line that is at fault.
func parseCodeOwners(text string) (rules []ownerRule, faults []string) {
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		parts := ruleLine.FindStringSubmatch(strings.TrimSpace(strings.ToValidUTF8(line, "\uFFFD")))
		if parts == nil || parts[1][0] == '#' {
			continue
		}
		rule, err := parseRule(parts[1], strings.Fields(parts[2]))
		if err != nil {
			faults = append(faults, fmt.Sprintf("line %d (%s) is skipped: %v", number, domain.Shorten(parts[1], 80), err))
			continue
		}
		rules = append(rules, rule)
		if strings.ContainsAny(escapedChar.ReplaceAllString(parts[1], ""), "[]") {
			faults = append(faults, fmt.Sprintf(`line %d (%s) is read as a plain name, but GitHub skips it: write \[ and \]`,
				number, domain.Shorten(parts[1], 80)))
		}
	}
	return rules, faults
}

func parseRule(pattern string, owners []string) (rule ownerRule, err error) {
	switch {
	case strings.HasPrefix(pattern, "!"):
		return rule, errors.New("a pattern cannot be negated")
	case strings.Contains(pattern, "***"):
		return rule, errors.New("a pattern cannot hold three asterisks in a row")
	case strings.HasSuffix(escapedChar.ReplaceAllString(pattern, "_"), `\`):
		return rule, errors.New("a pattern cannot end in a backslash")
	case strings.Trim(pattern, "/") == "":
		return rule, errors.New("it matches no file; * matches all")
	}
	for _, owner := range owners {
		if !ownerName.MatchString(owner) {
			return rule, fmt.Errorf("%q is not @user, @org/team or an e-mail address", domain.Shorten(owner, 80))
		}
		if !slices.Contains(rule.owners, owner) {
			rule.owners = append(rule.owners, owner)
		}
	}
	rule.globs = globsOf(pattern)
	return rule, nil
}

// globsOf spells a pattern as globs of the files that it takes in.
func globsOf(pattern string) []string {
	// CODEOWNERS has no classes or alternatives, and web frameworks name folders [id] and {id}.
	pattern = bracket.ReplaceAllStringFunc(pattern, func(found string) string {
		return `\` + strings.TrimPrefix(found, `\`)
	})
	glob, onlyFolders := strings.CutSuffix(pattern, "/")
	if !strings.Contains(glob, "/") {
		// A bare name matches at any depth.
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "/")
	switch below := glob + "/**/*"; {
	case onlyFolders:
		return []string{below}
	case glob == "*" || strings.HasSuffix(glob, "/*"):
		// A name takes in all that is below it, but docs/* only the files directly in docs.
		return []string{glob}
	default:
		return []string{glob, below}
	}
}
