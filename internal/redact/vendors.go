package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// minToken is the length of the shortest key. Nearly all prose is shorter, and is passed over.
	minToken = 16
	// maxFormat is how much of a token a format sees. A match is extended to the token's end.
	maxFormat = 600
	// mask stands in an example for the secret part of a key.
	mask = "xxxxxxxxxxxx"
)

// vendorRule is the format of a vendor's keys. tools/redactgen writes most of them, as gitleaksRules.
type vendorRule struct {
	// keywords are in lower case, and one of them stands offset bytes into every key.
	keywords []string
	offset   int
	// key and after are regular expressions for the key and for what must follow it.
	key, after string
	// inLink means that key matches a link, and its group the secret part.
	inLink bool
}

// keyPrefixes start the keys of vendors that need no rule of their own: a few short parts, then a long random one.
var keyPrefixes = strings.Fields(`hf_ gsk_ sgp_ tfp_ sbp_ r8_ tvly- figd_ ntn_ secret_ nvapi- lsv2_ fc- fw_ pcsk_ csk-
	nfp_ vcp_ napi_ rnd_ phx_ tskey- xapp- mlsn. ory_ bkua_ sntrys_ sntryu_ rpa_ tgp_ apify_ jina_ key- pat-`)

// extraRules are formats that gitleaks lacks or knows only at an exact length. An agent may quote a key cut short.
var extraRules = []vendorRule{
	{keywords: keyPrefixes,
		key: `\b[a-z\d]+[_.-](?:[A-Za-z\d]{1,16}[_-]){0,3}(?:[A-Za-z\d]{24,}|[a-z]+\d-[\da-f]{8}-[\da-f-]{27})`},
	{keywords: []string{"sk-", "xai-"},
		key: `\b(?:sk|xai)-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12,}|[A-Za-z0-9]{16,}|[\w-]{32,})`},
	{keywords: []string{"ak_", "sk_", "rk_"},
		key: `\b[asr]k_(?:(?:[a-z]{2,8}_)?[A-Za-z0-9]{20,}|(?:live|test|prod)_\w{8,})`},
	{keywords: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
		key: `(?:gh[pousr]|github_pat)_\w{16,}`},
	{keywords: []string{"whsec_"}, key: `\bwhsec_[\w+/=]{12,}`},
	{keywords: []string{"xox"}, key: `xox[abcdeoprs]-[\w-]{11,}`},
	{keywords: []string{"1//0", "sl.", "00d"}, key: `\b(?:1//0[\w-]{30,}|sl\.[\w.-]{60,}|00D\w{12,15}![\w.]{40,})`},
	{keywords: []string{"re_"}, key: `\bre_[A-Za-z0-9]{8,9}_[A-Za-z0-9]{20,}`},
	{keywords: []string{"pi_", "seti_"}, key: `\b(?:pi|seti)_[A-Za-z0-9]{14,}_secret_[A-Za-z0-9]{16,}`},
	{keywords: []string{"akia", "asia"}, key: `\bA[KS]IA[A-Z0-9]{16}\b`},
	{keywords: []string{"aiza", "gocspx-", "ya29."}, key: `\b(?:AIza|GOCSPX-|ya29\.(?:c\.)?)[\w-]{20,}`},
	{keywords: []string{"hvs."}, key: `\bhvs\.[\w-]{24,}`},
	{keywords: []string{"access-", "hrku-"}, key: `\b(?:access-[a-z]+|HRKU)-[\da-f]{8}-[\da-f-]{27}`},
	{keywords: []string{"hooks.slack.com", "hooks.zapier"}, inLink: true,
		key: `hooks\.(?:slack\.com/\w+|zapier\.com/hooks/catch/\d+)/([\w+/]{6,}\w)`},
	{keywords: []string{"discord"}, inLink: true, key: `discord(?:app)?\.com/api/webhooks/(\d+/[\w-]{20,})`},
	{keywords: []string{"webhookb2/"}, inLink: true, key: `webhookb2/([\w@/-]{60,})`},
	{keywords: []string{"infura.io", "alchemy.com"}, inLink: true, key: `(?:infura\.io|alchemy\.com)/v\d/([\w-]{20,})`},
	{keywords: []string{"bot"}, inLink: true, key: `\bbot(\d{6,16}:[\w-]{35})`},
	// Earshot's own tokens, and the ids that let their holder act on a report.
	{keywords: []string{"earshot_"}, key: `earshot_[a-z]+_[a-z0-9]{20,}`},
	{keywords: []string{"fb_", "rcpt_"}, key: `\b(?:fb|rcpt)_[0-9a-hjkmnp-tv-z]{30}\b`},
}

// format is a rule that is tried only where its keyword stands, and compiled when that first happens.
type format struct {
	keyword           string
	offset            int
	wordStart, inLink bool
	pattern           func() *regexp.Regexp
}

// formats finds formats by the first two bytes of their keyword. It is built on first use, so that commands that redact
// nothing do not pay for it.
var formats = sync.OnceValue(func() *index[format] {
	var x index[format]
	for _, rule := range slices.Concat(extraRules, gitleaksRules) {
		pattern := sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile("^(" + rule.key + ")" + rule.after)
		})
		for _, keyword := range rule.keywords {
			wordStart := len(keyword) <= 2 || strings.HasPrefix(strings.TrimPrefix(rule.key, "(?i)"), `\b`)
			x.add(trigram(0, keyword[0], keyword[1]), format{keyword, rule.offset, wordStart, rule.inLink, pattern})
		}
	}
	return &x
})

var tokenChar = gap.inverse()

// findTokens finds what is a secret by its form alone: vendors' keys, JSON Web Tokens and passwords.
func (s *scan) findTokens() {
	for start, end := tokenChar.nextRun(s.text, 0, minLone); start < end; {
		if end-start >= minToken {
			s.searchToken(start, end)
		}
		if s.encodings == 0 && symbol.any(s.text[start:end]) {
			s.searchPassword(start, end)
		}
		start, end = tokenChar.nextRun(s.text, end, minLone)
	}
}

func (s *scan) searchToken(start, end int) {
	x, text, notJWT := formats(), s.text[:end], 0
	for i := start; i < len(text)-1; i++ {
		if text[i] == 'e' && i >= notJWT && strings.HasPrefix(text[i:], "eyJ") && s.startsWord(i) {
			length, ok := jwtEnd(text[i:])
			if notJWT = i + length; ok && length >= minToken {
				s.mark(i, i+length, kindJWT)
				i += length - 1
				continue
			}
		}
		for _, f := range x.get(trigram(0, text[i], text[i+1])) {
			if len(f.keyword) > 2 && byteAt(text, i+2)&31 != f.keyword[2]&31 || i-f.offset < start ||
				f.wordStart && !s.startsWord(i-f.offset) {
				continue
			}
			if keyStart, keyEnd := f.match(text, i); keyEnd > 0 {
				key := text[keyStart:keyEnd]
				if !strings.HasSuffix(strings.ToLower(key), mask) && !isAllKnown(key) {
					s.mark(keyStart, keyEnd, kindAPIKey)
				}
				i = keyEnd - 1
				break
			}
		}
	}
}

// match returns the key whose keyword is at i, or zeros.
func (f *format) match(text string, i int) (start, end int) {
	if !strings.EqualFold(text[i:min(i+len(f.keyword), len(text))], f.keyword) {
		return 0, 0
	}
	start = i - f.offset
	match := f.pattern().FindStringSubmatchIndex(text[start:min(start+maxFormat, len(text))])
	if match == nil {
		return 0, 0
	}
	if end = nameChar.skip(text, start+match[3]); match[3] == maxFormat {
		end = len(text)
	}
	if f.inLink {
		start += match[4]
	}
	return start, end
}
