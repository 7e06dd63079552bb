package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"earshot/internal/domain"
)

const cleanReport = `{
	"reporter": {"agent_vendor": "acme", "agent_product": "bot", "agent_version": "1.10"},
	"subject": {"surface": "POST /v1/pay", "domain": "api.acme.example", "kind": "api_endpoint"},
	"signal": {"category": "feature_gap", "severity": "high", "confidence": 0.8},
	"content": {"title": "No refunds", "summary": "one\ntwo"},
	"evidence": [{"type": "http_summary", "content": "{\"z\":1.50,\"a\":[\"<b>\"]}"}]
}`

func edited(t *testing.T, old, replacement string) []byte {
	t.Helper()
	require.Contains(t, cleanReport, old)
	return []byte(strings.Replace(cleanReport, old, replacement, 1))
}

func faultsOf(t *testing.T, err error) map[string]string {
	t.Helper()
	invalid, ok := errors.AsType[*ValidationError](err)
	require.True(t, ok, "%v", err)
	codes := map[string]string{}
	for _, fault := range invalid.Fields {
		codes[fault.Field] = fault.Code
	}
	return codes
}

func TestUntidyReportsReadAsTheCleanForm(t *testing.T) {
	want := domain.Submission{
		Agent:   domain.Agent{Vendor: "acme", Product: "bot", Version: "1.10"},
		Surface: "POST /v1/pay", Domain: "api.acme.example", Kind: domain.KindAPIEndpoint,
		Category: domain.CategoryFeatureGap, Severity: domain.SeverityHigh, Confidence: 0.8, Blame: domain.BlameAPI,
		Title: "No refunds", Summary: "one\ntwo",
		Evidence: []domain.Evidence{{Type: domain.EvidenceHTTPSummary, Content: `{"z":1.50,"a":["<b>"]}`}},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(cleanReport))
	require.NoError(t, err)
	for name, body := range map[string][]byte{
		"clean":             []byte(cleanReport),
		"byte-order mark":   []byte("\uFEFF" + cleanReport),
		"UTF-16":            utf16,
		"unknown fields":    edited(t, `"content": {`, `"x\u0000": [{}], "content": {"tags": 3, `),
		"nulls":             edited(t, `"signal": {`, `"signal": {"blame": null, "reproducibility": null, `),
		"blank enum":        edited(t, `"signal": {`, `"signal": {"reproducibility": " ", `),
		"enum case":         edited(t, `"high"`, `" HIGH "`),
		"enum words":        edited(t, `"feature_gap"`, `"Feature gap"`),
		"category alias":    edited(t, `"feature_gap"`, `"Feature_Request"`),
		"evidence alias":    edited(t, `"http_summary"`, `"http_log"`),
		"number as string":  edited(t, `0.8`, `" 0.80 "`),
		"version as number": edited(t, `"1.10"`, `1.10`),
		"key case":          edited(t, `"title"`, `"Title"`),
		"padding":           edited(t, `"No refunds"`, `" No refunds\n"`),
		"line ends":         edited(t, `one\ntwo`, `one\r\ntwo`),
		"content as object": edited(t, `"{\"z\":1.50,\"a\":[\"<b>\"]}"`, `{ "z": 1.50, "a": ["<b>"] }`),
	} {
		got, err := ParseFeedback(body)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestNULAndInvalidUTF8AreReplaced(t *testing.T) {
	sub, err := ParseFeedback(edited(t, "No refunds", `a\u0000b`+"\x00c\xffd"+`\ud800`))
	require.NoError(t, err)
	assert.Equal(t, "a\uFFFDb\uFFFDc\uFFFDd\uFFFD", sub.Title)

	evidence, err := ParseAttachment([]byte(`{"evidence":[{"type":"other","content":{"k\u0000":["\u0000","\\u0000"]}}]}`))
	require.NoError(t, err)
	assert.Equal(t, "{\"k\uFFFD\":[\"\uFFFD\",\"\\\\u0000\"]}", evidence[0].Content)

	sub, err = Normalize(domain.Submission{Tool: &domain.ToolFeedback{Actual: "a\x00\xff"}})
	require.NoError(t, err)
	assert.Equal(t, "a\uFFFD\uFFFD", sub.Tool.Actual)
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	_, err := ParseFeedback([]byte(`{
		"reporter": "me", "subject": {"surface": " ", "domain": 7, "kind": "hunter2"},
		"signal": {"severity": "dire", "confidence": 1.5},
		"content": {"title": "` + strings.Repeat("x", MaxTitle+1) + `"},
		"evidence": [{"type": "video", "content": true}, "text", null]}`))
	assert.Equal(t, map[string]string{
		"reporter": CodeInvalidType, "subject.surface": CodeRequired, "subject.domain": CodeInvalidType, "subject.kind": CodeInvalidEnum,
		"signal.category": CodeRequired, "signal.severity": CodeInvalidEnum, "signal.confidence": CodeOutOfRange,
		"content.title": CodeTooLong, "evidence[0].type": CodeInvalidEnum, "evidence[0].content": CodeInvalidType,
		"evidence[1]": CodeInvalidType, "evidence[2].type": CodeRequired, "evidence[2].content": CodeRequired,
	}, faultsOf(t, err))
	assert.ErrorContains(t, err, "signal.severity must be one of critical, high, medium, low")
	assert.ErrorContains(t, err, "content.title must be at most 256 characters")
	assert.NotContains(t, err.Error(), "hunter2")

	_, err = ParseObservation([]byte(`{"category": "gripe"}`))
	assert.Equal(t, map[string]string{
		"surface": CodeRequired, "domain": CodeRequired, "agent_vendor": CodeRequired, "agent_product": CodeRequired, "category": CodeInvalidEnum,
	}, faultsOf(t, err))
}

func TestConfidence(t *testing.T) {
	for text, code := range map[string]string{
		`null`: CodeRequired, `""`: CodeRequired, `"high"`: CodeInvalidType, `"NaN"`: CodeInvalidType, `true`: CodeInvalidType,
		`-0.1`: CodeOutOfRange, `80`: CodeOutOfRange, `1e999`: CodeOutOfRange,
	} {
		_, err := ParseFeedback(edited(t, "0.8", text))
		assert.Equal(t, map[string]string{"signal.confidence": code}, faultsOf(t, err), text)
	}
	for _, text := range []string{"0", "1"} {
		_, err := ParseFeedback(edited(t, "0.8", text))
		assert.NoError(t, err)
	}
}

func TestLimitsCountCharactersNotBytes(t *testing.T) {
	for field, limit := range map[string]int{
		"reporter.agent_vendor": 128, "reporter.agent_product": 128, "reporter.agent_version": 64, "subject.surface": 512,
		"subject.domain": 256, "subject.product": 128, "content.title": 256, "content.summary": 4096, "content.hypothesis": 2048,
	} {
		section, name, _ := strings.Cut(field, ".")
		parse := func(text string) error {
			var report map[string]any
			require.NoError(t, json.Unmarshal([]byte(cleanReport), &report))
			report[section].(map[string]any)[name] = text
			body, err := json.Marshal(report)
			require.NoError(t, err)
			_, err = ParseFeedback(body)
			return err
		}
		for _, character := range []string{"a", "界", "🙂"} {
			assert.NoError(t, parse(strings.Repeat(character, limit)), field)
			assert.Equal(t, map[string]string{field: CodeTooLong}, faultsOf(t, parse(strings.Repeat(character, limit+1))))
		}
	}
}

func TestEvidenceLimits(t *testing.T) {
	attach := func(pieces int, content string) error {
		piece := fmt.Sprintf(`{"type":"other","content":"%s"},`, content)
		_, err := ParseAttachment([]byte(`{"evidence":[` + strings.TrimSuffix(strings.Repeat(piece, pieces), ",") + `]}`))
		return err
	}
	full := strings.Repeat("🙂", MaxEvidenceBytes/4)
	assert.NoError(t, attach(10, full))
	assert.Equal(t, map[string]string{"evidence[0].content": CodeTooLong}, faultsOf(t, attach(1, full+"a")))
	assert.Equal(t, map[string]string{"evidence": CodeTooMany}, faultsOf(t, attach(11, "a")))
	assert.Equal(t, map[string]string{"evidence": CodeTooMany}, faultsOf(t, attach(20_000, "a")))
	assert.Equal(t, map[string]string{"evidence": CodeRequired}, faultsOf(t, attach(0, "")))
}

func nested(depth int) string {
	return `{"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "," + cleanReport[1:]
}

func TestBodiesThatAreNotOneObject(t *testing.T) {
	for body, reason := range map[string]string{
		"": "must be a JSON object", "null": "must be a JSON object", "[]": "must be a JSON object", "title=x": "must be a JSON object",
		`{"a":1,}`: "at byte 8", `{"a":`: "not valid JSON", cleanReport + "{}": "not valid JSON",
		nested(MaxDepth + 1): "at most 64 levels", nested(400_000): "at most 64 levels",
	} {
		_, err := ParseFeedback([]byte(body))
		assert.IsType(t, &SyntaxError{}, err)
		assert.ErrorContains(t, err, reason)
	}
	_, err := ParseFeedback([]byte(nested(MaxDepth)))
	assert.NoError(t, err)
	_, err = ParseFeedback(edited(t, "No refunds", `\"`+strings.Repeat("[", 2*MaxDepth)))
	assert.NoError(t, err, "brackets in a string are not nesting")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		cleanReport, nested(MaxDepth), "\uFEFF{}", "\xff\xfe{\x00}\x00", `{"evidence":[{"type":"other","content":["\u0000"]}]}`,
		`{"surface":"a\u0000","domain":"d","agent_vendor":"v","agent_product":"p","agent_version":2,"confidence":"1"}`,
	} {
		f.Add([]byte(seed))
	}
	attachment := func(body []byte) (domain.Submission, error) {
		evidence, err := ParseAttachment(body)
		return domain.Submission{Blame: domain.BlameAPI, Evidence: evidence}, err
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, parse := range []func([]byte) (domain.Submission, error){ParseFeedback, ParseObservation, attachment} {
			sub, err := parse(body)
			if err != nil {
				require.Contains(t, []string{"*protocol.SyntaxError", "*protocol.ValidationError"}, fmt.Sprintf("%T", err))
				continue
			}
			all := fmt.Sprint(sub)
			require.True(t, utf8.ValidString(all) && !strings.Contains(all, "\x00"), "Postgres could not hold %q", all)
			again, err := Normalize(sub)
			require.NoError(t, err)
			require.Equal(t, sub, again)
		}
	})
}
