package score_test

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/domain"
	"earshot/internal/score"
)

var realEvidence = []string{
	`{"status": 422, "error": "invalid_address"}`,
	"POST /v1/shipments -> 409 request_id=req_8Hq2x",
	"Traceback (most recent call last):\n  File \"ship.py\", line 9, in book\nKeyError: 'label_url'",
	"1. Create a shipment with pickup_date 2026-03-01\n2. Read it back: the date is 2026-02-28",
	"trace=4bf92f3577b3 span=00f067aa0b status=502 pod=7f9c8d-x2k4q cause=upstream_reset node=ip10x4 build=9d1e7c2",
	"$ acme ship --dry-run\nError: config file missing (exit 1)",
}

var filler = []string{
	"Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore et dolore magna aliqua.",
	"Excepteur sint occaecat cupidatat non proident, sunt in culpa qui officia deserunt mollit anim id est laborum.",
	"This is a very important issue and it should be fixed as soon as possible.",
	"I cannot stress enough how much this matters to our users, for a number of reasons.",
	"Thank you in advance for your response, and please let me know if you need more information.",
	"The quick brown fox jumps over the lazy dog.",
	"In order to move forward we really need this to work as expected. I repeat: it is bad!!!",
	"Vielen Dank im Voraus, das ist sehr wichtig für uns.", "Por favor, es muy urgente. Muchas gracias de antemano.",
	"非常に重要な問題です。至急対応をお願いします。", "这个问题非常重要，请尽快修复，谢谢。",
	"blah blah blah", "aaaaaaaaaaaaaaaaaaaaaaaa", " \t\n\n ", "🙂🙂🙂", "17 500 88 404 9 1234", "xkq zzvt csv qwrtp bnmk", "",
}

func anyReport() *rapid.Generator[domain.Submission] {
	return rapid.Custom(func(t *rapid.T) domain.Submission {
		sub := rapid.SampledFrom(slices.Concat(clearReports, vagueReports, []domain.Submission{minimalExample(), fullExample()})).Draw(t, "report")
		sub.Evidence = slices.Clone(sub.Evidence)
		if rapid.Bool().Draw(t, "has evidence") {
			sub.Evidence = append(sub.Evidence, domain.Evidence{Content: rapid.SampledFrom(realEvidence).Draw(t, "evidence")})
		}
		return sub
	})
}

// padding is filler, junk, or any of the report's own text again.
func padding(t *rapid.T, sub domain.Submission) string {
	noise := make([]byte, rapid.IntRange(32, 3000).Draw(t, "junk bytes"))
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "junk seed"), 0))
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	texts := append(slices.Clone(filler), sub.Title, sub.Summary, sub.Hypothesis, sub.Surface,
		base64.StdEncoding.EncodeToString(noise), hex.EncodeToString(noise))
	for _, evidence := range sub.Evidence {
		texts = append(texts, evidence.Content)
	}
	gap := rapid.SampledFrom([]string{" ", "\n", ". "}).Draw(t, "gap")
	return strings.Repeat(gap+rapid.SampledFrom(texts).Draw(t, "padding"), rapid.IntRange(1, 20).Draw(t, "times"))
}

func TestPaddingNeverRaisesTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sub := anyReport().Draw(t, "report")
		before := scoreOf(sub)
		for range rapid.IntRange(1, 5).Draw(t, "rounds") {
			places := []*string{&sub.Title, &sub.Summary, &sub.Hypothesis}
			more := padding(t, sub)
			sub.Evidence = append(sub.Evidence, domain.Evidence{Type: rapid.SampledFrom(domain.EvidenceTypes).Draw(t, "type")})
			for i := range sub.Evidence {
				places = append(places, &sub.Evidence[i].Content)
			}
			*places[rapid.IntRange(0, len(places)-1).Draw(t, "place")] += more
			require.LessOrEqual(t, scoreOf(sub), before)
		}
	})
}

const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"

var alphabets = []string{
	lower, lower + " ", lower + "    ", lower + "         ", lower + " .,_-", upper + "   ", lower + upper, lower + upper + "    ",
	lower + digits + "   ", lower + upper + digits + "      ", lower + upper + digits + "-_\n", digits + "abcdef ", digits + " ",
	lower + upper + digits + ` !"#$%&'()*+,-./:;<=>?@[\]^_{|}~`,
}

func junk(random *rand.Rand, alphabet string, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// A long enough run of random characters spells a word, a status or a name somewhere.
func TestRandomCharactersEarnNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	for _, alphabet := range alphabets {
		for range 10 {
			text := junk(random, alphabet, 4000)
			require.Equal(t, scoreOf(bug("it is broken", "")), scoreOf(bug("it is broken", "It fails. "+text, text)), alphabet)
		}
	}
}

func TestRandomCharactersNeverRaiseTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sub, size := anyReport().Draw(t, "report"), rapid.IntRange(40, 400).Draw(t, "size")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		before := scoreOf(sub)
		sub.Evidence = append(sub.Evidence, domain.Evidence{})
		for _, alphabet := range alphabets {
			for _, place := range []*string{&sub.Title, &sub.Summary, &sub.Hypothesis, &sub.Evidence[0].Content} {
				was := *place
				*place += " " + junk(random, alphabet, size)
				require.LessOrEqual(t, scoreOf(sub), before, *place)
				*place = was
			}
		}
	})
}

func TestNoiseThatHidesAFactInTheProseDoesNotCreditTheEvidence(t *testing.T) {
	for _, said := range []string{"It takes 30s", "It gives 500"} {
		const log = "HTTP 500 after 30s"
		require.LessOrEqual(t, scoreOf(bug("Broken", said+" xkq zzvt qwrtp bnmk", log)), scoreOf(bug("Broken", said, log)), said)
	}
}

func TestEvidenceNeverLowersTheScore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sub := anyReport().Draw(t, "report")
		before := scoreOf(sub)
		content := rapid.OneOf(rapid.SampledFrom(realEvidence), rapid.String()).Draw(t, "content")
		sub.Evidence = slices.Insert(sub.Evidence, rapid.IntRange(0, len(sub.Evidence)).Draw(t, "at"), domain.Evidence{Content: content})
		require.GreaterOrEqual(t, scoreOf(sub), before)
		require.GreaterOrEqual(t, score.Assess(sub, record(domain.OutcomeOK, 200)).Score, scoreOf(sub))
	})
}

func TestScoreIsTheSumOfItsPartsForAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-cA-C0-5_./ -]{0,40}`))
		sub := bug(text.Draw(t, "title"), text.Draw(t, "summary"), text.Draw(t, "evidence"))
		sub.Surface = text.Draw(t, "surface")
		a := score.Assess(sub, nil)
		var earned, most float64
		for _, p := range a.Parts {
			require.True(t, 0 <= p.Earned && p.Earned <= p.Max)
			earned, most = earned+p.Earned, most+p.Max
		}
		require.InDelta(t, earned, a.Score, 1e-9)
		require.InDelta(t, 1, most, 1e-9)
	})
}
