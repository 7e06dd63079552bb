package redact

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/domain"
	"earshot/internal/intake/protocol"
	"earshot/internal/sharedtest"
)

// checkInvariants holds for any text.
func checkInvariants(t require.TestingT, r *Redactor, text string) {
	once := r.Text(text)
	require.Equal(t, once, r.Text(once), "not idempotent on %q", text)
	require.True(t, !utf8.ValidString(text) || utf8.ValidString(once), "broke the UTF-8 of %q", text)
	if jsonStart.at(text, 0) && json.Valid([]byte(text)) {
		require.True(t, json.Valid([]byte(once)), "broke the JSON of %q: %q", text, once)
	}
}

func FuzzText(f *testing.F) {
	for _, l := range leaks {
		f.Add(l.text())
	}
	for _, text := range slices.Concat(harmlessTexts, corpus(f, "*")) {
		f.Add(corpusMarks.Replace(text))
	}
	r := newRedactor(f, `acme_\w+`)
	f.Fuzz(func(t *testing.T, text string) {
		checkInvariants(t, r, text)
		checkInvariants(t, r, inJSON(t, text))
	})
}

func TestInvariantsHoldForJumbledFragments(t *testing.T) {
	fragments := append(strings.Fields(`password token key Authorization Cookie Bearer Digest -u value : = " ' \ \" \\ , ; & { } [ ] < >
		% %22 %3D %25 \u0022 \u00e9 é 界 @ :// . a 1 abc123 ann@example.com [REDACTED:email] acme_1 is with Basic sesame
		login hmac secrets _new card $2b$ → Ab1! name phone dob street code otp input | ( ) values </ /> form-data; -- --password - + 123456 Ann 1990-01-02 cookies
		密码 ： ， 。 şifre utca º │ 34-8271936-5`),
		" ", "\n", "\t", "  ", "\x1b[0m", "+44 20 7946 0371", random, visa, jwt, stripeKey, keyHeader, keyFooter, padded(stripeKey), "password=a b", "password is ")
	jumble := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 14), func(parts []string) string { return strings.Join(parts, "") })
	r := newRedactor(t, `acme_\w+`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := jumble.Draw(t, "a"), jumble.Draw(t, "b")
		document, err := json.Marshal([]any{a, map[string]any{a: b, b: 123456}, b})
		require.NoError(t, err)
		checkInvariants(t, r, a+b)
		checkInvariants(t, r, string(document))
	})
}

// An upgrade of gitleaks may bring a rule whose keyword is not where the scan expects it.
func TestEveryAdoptedGitleaksRuleFindsItsKeys(t *testing.T) {
	r, rules := newRedactor(t), gitleaksRules
	require.Greater(t, len(rules), 100)
	for _, rule := range rules {
		keys := rapid.StringMatching(rule.key)
		whole, tried := regexp.MustCompile(rule.key), 0
		for seed := 0; tried < 3 && seed < 3000; seed++ {
			// The generator also writes what no key has: the Kelvin sign for a k, and source code's line breaks.
			key := strings.NewReplacer("\u212a", "k", "\u017f", "s", "\r", "a", "\n", "a", `\`, "a").Replace(keys.Example(seed))
			if len(key) < minToken || !whole.MatchString(key) || gap.any(key) || !hasKeyword(rule, key) {
				continue
			}
			tried++
			assert.Contains(t, r.Text("it sent "+key+" twice"), "[REDACTED:", rule.key)
		}
		assert.Positive(t, tried, rule.key)
	}
}

func hasKeyword(rule vendorRule, key string) bool {
	for _, keyword := range rule.keywords {
		if strings.Contains(strings.ToLower(key), keyword) {
			return true
		}
	}
	return false
}

const ownReports = "../../bench/eval/testdata/calendar-reports.jsonl"

func sampleReports(t testing.TB, path string) []domain.Submission {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var reports []domain.Submission
	for line := range bytes.Lines(data) {
		var sample struct{ Report json.RawMessage }
		require.NoError(t, json.Unmarshal(line, &sample))
		sub, err := protocol.ParseFeedback(sample.Report)
		require.NoError(t, err)
		reports = append(reports, sub)
	}
	return reports
}

func TestSampleReportsLoseOnlyTheirAddresses(t *testing.T) {
	t.Run("calendar-reports", func(t *testing.T) { checkOnlyAddressesAreLost(t, ownReports) })
	t.Run("agent-reports", func(t *testing.T) { checkOnlyAddressesAreLost(t, sharedtest.Path(t, "agent-reports.jsonl")) })
}

func checkOnlyAddressesAreLost(t *testing.T, path string) {
	r, address := newRedactor(t), regexp.MustCompile(`(?i)[\w.+-]+@[\w.-]+\.[a-z]+|\+44\d{10}`)
	replace := func(address string) string {
		if !strings.Contains(address, "@") {
			return "+[REDACTED:phone]"
		}
		if strings.Contains(address, "+") {
			return "[REDACTED:email]+[REDACTED:tag]@[REDACTED:domain]"
		}
		return "[REDACTED:email]"
	}
	for _, sub := range sampleReports(t, path) {
		texts := []string{sub.Surface, sub.Title, sub.Summary, sub.Hypothesis}
		for _, piece := range sub.Evidence {
			texts = append(texts, piece.Content)
		}
		for _, text := range texts {
			assert.Equal(t, address.ReplaceAllStringFunc(text, replace), r.Text(text))
		}
	}
}

func BenchmarkSampleReport(b *testing.B) {
	r, reports := newRedactor(b), sampleReports(b, ownReports)
	for i := 0; b.Loop(); i++ {
		r.Submission(reports[i%len(reports)])
	}
}

func BenchmarkMebibyteOfReports(b *testing.B) {
	var log strings.Builder
	for reports, i := sampleReports(b, ownReports), 0; log.Len() < 1<<20; i++ {
		sub := reports[i%len(reports)]
		log.WriteString(sub.Summary + "\n")
		for _, piece := range sub.Evidence {
			log.WriteString(piece.Content + "\n")
		}
	}
	for r := newRedactor(b); b.Loop(); {
		r.Text(log.String())
	}
}

// BenchmarkRepeated shows the cost per byte of each kind of text at two sizes. It must not grow with the size.
func BenchmarkRepeated(b *testing.B) {
	r := newRedactor(b)
	for _, unit := range []string{
		"The API key is valid, but the token expires early. ", random, "token=<", "password:", `token:"`, "cookie:a=", "a@", "a@b.co ",
		"://a:", "://a:b@", "4242 ", "eyJ-", "sk-", "tk-us-", "hf_", `\`, "%25", keyHeader, "-u ", "key ", "1", "1-", "key]", "?key=", "authorization:",
		random + ",", "/" + random, "a_key=ab12cd34ef ", "# key\n'" + random + "'", "?t=" + random, "curl ", "Ab1!", "Abcde!Fgh12 ", "PID|", "Zoe'", "Zoe Qui, ", "to 4155550132,", "init(", "/hook", "snmp ", "012 345 ", "<pw>", "name:a-key,", "pw abcd ", "mysql -", "@tcp(", `cookies:{"a":"`,
		"\x1b[0m", "[1", "&amp;", "name:pw,", `"name":"Ann Lee",`, `{"name":"pw"},`, "pw,", "pw|", "pw  ", "pw,a\n", "(pw) values (", "<pw ", `<a name="pw">`,
		"+44 20 7946 0371 ", "+1 ", "AA11 ", "1 Aa ", "phone 1", "pw is not ", "code 123456 ", "/reset", "pw:{", "cookies:[{", "otp 123456,", "pw\n", " ", "\n",
		"Emily Chen ", "1984-02-17,", "dob 1984-02-17 ", "7 Harbour View ", "a_pw_b=", "aB", "pw=abcdef1 ", "account 1234567 ", "A. ", "pw (a):", ",4158273946",
		"ulica 1 ", "Aa utca 1", "SSS 34-8271936-5 ", "1234567 ", "AAA BBB ", "é ", "é", "。", "şifre:", "şifre=ab12/", "secret_a=ab12cd34ef", "a.b@c ", "+2",
		"nº", "numberno", "姓名：", "я", "ssn is a 1 ", "1 Elm Rd, Aa ", "424242424242^", "zip ", "pw a1 ", "pw1 key2 dob3 'Ab1!' ", "login Ab1!x2 ", "key '", "$1$", "pw.1", "pw/1&", "login ab1x2y ", "_data", "pw_new_old", "password=a b ", "password: a ", "with password ", "the pw is ", "YWFh", "YWFh-", "a/", padded(padded(padded(random))) + " ", strings.Repeat("YWFh", 16) + "\n", " -pw=a ",
	} {
		for name, size := range map[string]int{"1KiB": 1 << 10, "1MiB": 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(name+"/"+strings.ReplaceAll(unit[:min(len(unit), 12)], "/", "_"), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					r.Text(text)
				}
			})
		}
	}
}
