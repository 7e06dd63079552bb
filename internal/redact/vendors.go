package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

const (
	// minToken is the length of the shortest key. Nearly all prose is shorter, and is passed over.
	minToken = 16
	// maxFormat is how much of a token a format sees. A match is extended to the token's end.
	maxFormat = 600

	// gitleaksEnd is what gitleaks wants after a key in source code. In prose a comma or bracket follows as often.
	gitleaksEnd = `(?:[\x60'"\s;]|\\[nr]|$)`
	// gitleaksAssignment is part of the rules that know a key by the name before it. findNamedValues does that.
	gitleaksAssignment = `(?:[ \t\w.-]{0,20})`
)

// vendorRule is a rule in the form of gitleaks' configuration.
type vendorRule struct {
	ID       string
	Regex    string
	Path     string
	Keywords []string
}

// Rules of gitleaks that span several words, which other detectors here cover, or that match hashes or method names.
var replacedRules = []string{
	"curl-auth-header", "curl-auth-user", "jwt", "private-key", "facebook-access-token", "microsoft-teams-webhook",
	"airtable-personnal-access-token", "openai-api-key", "sourcegraph-access-token", "vault-service-token",
	"sidekiq-sensitive-url", "slack-webhook-url",
}

// keywordOffsets is how far into its key a rule's keyword stands, where that is not at the start.
var keywordOffsets = map[string]int{"azure-ad-client-secret": 4, "hashicorp-tf-api-token": 15, "maxmind-license-key": 36}

// extraRules are formats that gitleaks lacks or knows only at an exact length. An agent may quote a key cut short.
var extraRules = []vendorRule{
	{Keywords: []string{"sk-", "xai-"}, Regex: `\b(?:sk|xai)-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}|[A-Za-z0-9]{16,}|[\w-]{32,})`},
	{Keywords: []string{"sk_", "rk_"}, Regex: `\b[sr]k_(?:(?:[a-z]{2,8}_)?[A-Za-z0-9]{20,}|(?:live|test|prod)_\w{8,})`},
	{Keywords: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, Regex: `(?:gh[pousr]|github_pat)_\w{16,}`},
	{Keywords: []string{"whsec_", "gsk_", "hf_", "sgp_", "tfp_"}, Regex: `\b(?:whsec_[\w+/=]{12,}|(?:gsk|hf|sgp|tfp)_(?:local_|[a-f0-9]{16}_)?[A-Za-z0-9]{30,})`},
	{Keywords: []string{"xox"}, Regex: `xox[abcdeoprs]-[\w-]{11,}`},
	{Keywords: []string{"key-"}, Regex: `\bkey-[a-z0-9]{32}\b`},
	{Keywords: []string{"re_"}, Regex: `\bre_[A-Za-z0-9]{8,9}_[A-Za-z0-9]{20,}`},
	{Keywords: []string{"sb_secret_", "sbp_", "r8_"}, Regex: `\b(?:sb_secret_[\w-]{20,}|(?:sbp|r8)_[A-Za-z0-9]{30,})`},
	{Keywords: []string{"pi_", "seti_"}, Regex: `\b(?:pi|seti)_[A-Za-z0-9]{14,}_secret_[A-Za-z0-9]{16,}`},
	{Keywords: []string{"akia", "asia"}, Regex: `\bA[KS]IA[A-Z0-9]{16}\b`},
	{Keywords: []string{"aiza", "gocspx-", "ya29."}, Regex: `\b(?:AIza|GOCSPX-|ya29\.(?:c\.)?)[\w-]{20,}`},
	{Keywords: []string{"sg."}, Regex: `\bSG\.[\w-]{20,}\.[\w-]{20,}`},
	{Keywords: []string{"atatt3", "nrak-", "nrii-"}, Regex: `\b(?:ATATT3|NRAK-|NRII-)[\w=-]{24,}`},
	{Keywords: []string{"hvs."}, Regex: `\bhvs\.[\w-]{24,}`},
	{Keywords: []string{"pat"}, Regex: `\bpat[A-Za-z0-9]{14}\.[a-f0-9]{64}`},
	{Keywords: []string{"hooks.slack.com"}, Regex: `hooks\.slack\.com/\w+/[\w+/]{20,}`},
	{Keywords: []string{"discord"}, Regex: `discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20,}`},
	{Keywords: []string{"webhookb2/"}, Regex: `webhookb2/[\w@/-]{60,}`},
	{Keywords: []string{"bot"}, Regex: `\bbot\d{6,16}:[\w-]{35}`},
	// Earshot's own tokens, and the ids that let their holder act on a report.
	{Keywords: []string{"earshot_"}, Regex: `earshot_[a-z]+_[a-z0-9]{20,}`},
	{Keywords: []string{"fb_", "rcpt_"}, Regex: `\b(?:fb|rcpt)_[0-9a-hjkmnp-tv-z]{30}\b`},
}

// format is a rule that is tried only where its keyword stands, and compiled when that first happens.
type format struct {
	keyword   string
	offset    int
	wordStart bool
	pattern   func() *regexp.Regexp
}

// formatIndex finds formats by the first byte of their keyword, in lower case.
type formatIndex [256][]format

// formats is built on first use, so that commands that redact nothing do not pay for it.
var formats = sync.OnceValue(func() *formatIndex {
	var index formatIndex
	for _, rule := range slices.Concat(extraRules, gitleaksRules()) {
		body, ended := strings.CutSuffix(rule.Regex, gitleaksEnd)
		source := "^(" + body + ")"
		if ended {
			source += `(?:\W|$)`
		}
		pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
		for _, keyword := range rule.Keywords {
			wordStart := len(keyword) <= 2 || strings.HasPrefix(strings.TrimPrefix(body, "(?i)"), `\b`)
			index[keyword[0]] = append(index[keyword[0]], format{keyword, keywordOffsets[rule.ID], wordStart, pattern})
		}
	}
	return &index
})

// gitleaksRules returns the rules that know a key by its own form.
func gitleaksRules() []vendorRule {
	var config struct{ Rules []vendorRule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config); err != nil {
		panic(fmt.Errorf("read the rules that gitleaks embeds: %w", err))
	}
	return slices.DeleteFunc(config.Rules, func(rule vendorRule) bool {
		return rule.Path != "" || strings.Contains(rule.Regex, gitleaksAssignment) || slices.Contains(replacedRules, rule.ID)
	})
}

// findTokens finds what is a secret by its form alone: vendors' keys and JSON Web Tokens.
func (s *scan) findTokens() {
	for start := gap.skip(s.text, 0); start < len(s.text); {
		end := gap.find(s.text, start)
		if end-start >= minToken {
			s.searchToken(start, end)
		}
		start = gap.skip(s.text, end)
	}
}

func (s *scan) searchToken(start, end int) {
	index, text, notJWT := formats(), s.text[:end], 0
	for i := start; i < end-1; i++ {
		if i >= notJWT && strings.HasPrefix(text[i:], "eyJ") && !alnum.at(text, i-1) {
			length, ok := jwtEnd(text[i:])
			if notJWT = i + length; ok && length >= minToken {
				s.mark(i, i+length, kindJWT)
				i += length - 1
				continue
			}
		}
		for _, f := range index[lowerByte(text[i])] {
			if f.keyword[1] != lowerByte(text[i+1]) || i-f.offset < start {
				continue
			}
			if keyEnd := f.match(text, i); keyEnd > 0 {
				s.mark(i-f.offset, keyEnd, kindAPIKey)
				i = keyEnd - 1
				break
			}
		}
	}
}

// match returns the end of the key whose keyword is at i, or 0.
func (f *format) match(text string, i int) int {
	start := i - f.offset
	if f.wordStart && alnum.at(text, start-1) || !strings.EqualFold(text[i:min(i+len(f.keyword), len(text))], f.keyword) {
		return 0
	}
	match := f.pattern().FindStringSubmatchIndex(text[start:min(start+maxFormat, len(text))])
	if match == nil {
		return 0
	}
	if end := start + match[3]; match[3] < maxFormat {
		return nameChar.skip(text, end)
	}
	return len(text)
}
