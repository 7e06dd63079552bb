package score

import (
	"regexp"
	"strings"

	"earshot/internal/domain"
)

const (
	someoneElse = `(another|a different|other|some other|the wrong) (customer|tenant|user|merchant|organi[sz]ation|company)`
	theirData   = `(data|records?|orders?|invoices?|accounts?|details|profiles?|files?|documents?|address|e-?mail)`
)

// harms are the ways in which a call that succeeds can be an emergency.
var harms = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"leaked data", regexp.MustCompile(someoneElse + `(['’]s|s['’])|(someone|somebody) else['’]s|cross-tenant|data leak|` +
		`(belong(s|ing|ed)? to|owned by|` + theirData + ` (of|for|from)) (` + someoneElse + `|(someone|somebody) else)`)},
	{"lost data", regexp.MustCompile(`data loss|data (is|was|were) (lost|wiped|destroyed)|(deleted|wiped|erased) (all|every)\b`)},
	{"lost money", regexp.MustCompile(`(charged|billed|debited|refunded) (\w+ ){0,2}twice|double[- ](charg|bill)|overcharged`)},
}

// claimedHarm names the leak or loss that a report tells of. An agent that rated it below critical is believed.
func claimedHarm(sub domain.Submission) string {
	if sub.Severity != "" && sub.Severity != domain.SeverityCritical || sub.Category == domain.CategoryFeatureGap {
		return ""
	}
	text := sub.Title + "\n" + sub.Summary
	if sub.Tool != nil {
		text = sub.Tool.Actual
	}
	text = strings.ToLower(text[:min(len(text), headBytes)])
	for _, harm := range harms {
		for _, at := range harm.pattern.FindAllStringIndex(text, -1) {
			if !hedged(text[:at[0]]) {
				return harm.name
			}
		}
	}
	return ""
}
