package domain

import (
	"regexp"
	"strings"
)

// Production is the environment whose releases ship fixes.
const Production = "production"

var (
	productionWord = regexp.MustCompile(`(^|[^a-z])(prod|production|prd)([^a-z]|$)`)
	rehearsalWord  = regexp.MustCompile(
		`(^|[^a-z])(non|not|pre|preview|staging|stage|test|testing|qa|uat|dev|sandbox|canary|like|mirror)([^a-z]|$)`)
)

// Environment is the name under which a release is kept. Such names as "prod-eu" and "Production – web" are
// production, and "pre-prod" is not.
func Environment(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" || productionWord.MatchString(name) && !rehearsalWord.MatchString(name) {
		return Production
	}
	return name
}
