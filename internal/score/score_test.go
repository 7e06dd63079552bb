package score_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/internal/domain"
	"earshot/internal/score"
)

// minimalExample and fullExample are the reports that the protocol publishes.
func minimalExample() domain.Submission {
	sub := bug("Webhook payload doesn't match docs", "Documented example returns 422.")
	sub.Surface, sub.Kind, sub.Category = "POST /v1/webhooks", domain.KindAPIEndpoint, domain.CategoryDocsMismatch
	return sub
}

func fullExample() domain.Submission {
	sub := minimalExample()
	sub.Reproducibility, sub.Hypothesis = domain.ReproAlways, "Docs use deprecated enum values."
	sub.Evidence = []domain.Evidence{{Type: domain.EvidenceHTTPSummary, Content: `{ "status": 422, "error": "invalid_type" }`}}
	return sub
}

var clearReports = []domain.Submission{
	bug("Pagination skips records", "The second page omits the last item of the first. It happens with any cursor."),
	bug("Tracking number is missing", "The response has no tracking_number. The docs list it as required."),
	bug("Creating a shipment returns 409", "It happens for every new parcel. Nothing is stored."),
	bug("Listing is slow", "It takes 30 seconds for one page. Last week it was instant."),
	bug("Pickup date is shifted", "I book the pickup for Monday and the label shows Sunday. The timezone seems to be dropped."),
	bug("Weight is rounded down", "A parcel of 2.6 kg is stored as 2 kg. The carrier then refuses it."),
	bug("Cancelled shipments stay in the list", "After cancelling, the filter for active ones still returns them. They should not be there."),
	bug("Address line 2 is not stored", "I send both lines, but only the first is there when I read it back."),
	bug("Total Does Not Include Tax", "It equals the subtotal. Customers are undercharged."),
	bug("The cart forgets its contents", "Adding a second product makes the first one go away."),
	bug("Guests wake before their alarm", "It rings whenever they turn over."),
	bug("lb treated as kg", "A light box is over the top weight."),
	bug("Sorting does nothing", "I asked for cheapest first and got them in any order."),
	bug("Can't reopen closed lockers", "The door stays shut for two hours."),
	bug("Sendung wird abgelehnt", "Das Feld postal_code wird mit 00501 nicht angenommen, Antwort HTTP 422."),
	bug("配送を作成できません", "postal_codeを送るとinvalid_addressが返ります。"),
}

var vagueReports = []domain.Submission{
	bug("it is broken", ""),
	bug("Broken", "It is broken."),
	bug("Doesn't work", "The API does not work as expected. Please fix it as soon as possible."),
	bug("Error", "The endpoint returns an error. The request fails."),
	bug("Something went wrong", "I tried and it failed, which is very bad for my user.", "it is broken"),
	bug("Something seems off with shipments", "Could someone take a look? This is not acceptable."),
	bug("test", "asdf", "", "n/a"),
}

func scoreOf(sub domain.Submission) float64 { return score.Assess(sub, nil).Score }

func TestScoreTellsUsefulFromVague(t *testing.T) {
	assert.GreaterOrEqual(t, scoreOf(fullExample()), 0.7)
	assert.Less(t, scoreOf(minimalExample()), scoreOf(fullExample()))
	for _, sub := range append(clearReports, minimalExample()) {
		assert.GreaterOrEqual(t, scoreOf(sub), domain.ActionableScore, sub.Title)
	}
	for _, sub := range vagueReports {
		sub.Reproducibility, sub.Confidence, sub.Severity = domain.ReproAlways, 1, domain.SeverityCritical
		assert.Less(t, scoreOf(sub), 0.3, sub.Title)
		sub.Surface = "the API"
		assert.Less(t, scoreOf(sub), 0.15, sub.Title)
	}
}

// Each row has a bare account, the same with its condition, and steps.
var accounts = [][3]string{
	{"The call returns 500.", "The call returns 500 when the address has an emoji.", "First save a draft, then add a second parcel."},
	{"The total is wrong.", "The total is wrong. It only happens if a coupon was applied.", "1. Add a coupon\n2. Open the cart"},
	{"Der Aufruf liefert 500.", "Der Aufruf liefert 500, wenn die Adresse ein Emoji enthält.", "Zuerst einen Entwurf speichern, dann tritt der Fehler beim Etikett auf."},
	{"La llamada devuelve 500.", "La llamada devuelve 500 cuando la dirección lleva un emoji.", "Primero guardar un borrador, luego falla al imprimir la etiqueta."},
	{"L'appel renvoie 500.", "L'appel renvoie 500 lorsque l'adresse contient un emoji.", "1) enregistrer un brouillon 2) imprimer"},
	{"A chamada retorna 500.", "A chamada retorna 500 quando o endereço tem acentos.", "1. Salvar um rascunho\n2. Imprimir"},
	{"Вызов возвращает 500.", "Вызов возвращает 500, если в адресе есть эмодзи.", "1. Сохранить черновик\n2. Напечатать"},
	{"500エラーが返ります。", "住所に絵文字を含む場合、500エラーが返ります。", "まず下書きを保存し、次にラベルを印刷すると失敗します。"},
	{"调用返回 500。", "当地址包含表情符号时，调用返回 500。", "首先保存草稿，然后打印标签就会失败。"},
	{"500 오류가 발생합니다.", "주소에 이모지가 있는 경우 500 오류가 발생합니다.", "1. 초안 저장\n2. 라벨 인쇄"},
	{"Zwraca HTTP 500.", "Zwraca HTTP 500, gdy adres zawiera emoji.", "1. Zapisz szkic\n2. Drukuj etykietę"}, //nolint:misspell // Polish.
	// No file lists Turkish.
	{"HTTP 500 dönüyor.", "Adreste emoji varsa HTTP 500 dönüyor.", "1. Taslak kaydet\n2. Etiket yazdır"},
}

func TestConditionAndStepsRaiseTheScoreInAnyLanguage(t *testing.T) {
	for _, row := range accounts {
		for name, report := range map[string]func(string) domain.Submission{
			"report": func(text string) domain.Submission { return bug("HTTP 500", text) },
			"tool":   func(text string) domain.Submission { return toolReport(domain.ToolErrorResponse, "201", text) },
		} {
			bare, conditioned := scoreOf(report(row[0])), scoreOf(report(row[1]))
			assert.Greater(t, conditioned, bare, "%s: %s", name, row[1])
			assert.Greater(t, scoreOf(report(row[0]+"\n"+row[2])), bare, "%s: %s", name, row[2])
			assert.Greater(t, scoreOf(report(row[1]+"\n"+row[2])), conditioned, "%s: %s", name, row[2])
		}
	}
}

func TestTwoStatusesAloneScoreLow(t *testing.T) {
	bare := toolReport(domain.ToolErrorResponse, "201", "500")
	assert.LessOrEqual(t, scoreOf(bare), domain.ActionableScore)
	assert.Less(t, score.Assess(bare, record(domain.OutcomeHTTPError, 500)).Score, 0.5)
}

func TestTitleNamesTheToolAndTheFault(t *testing.T) {
	for _, c := range [][3]string{
		{"201", "500", "pay: 500"},
		{"A receipt", "I tried twice.\nThe amount was rounded down to whole euros. My user noticed.", "pay: The amount was rounded down to whole euros"},
		{"A payment of 20 EUR with a coupon. It is urgent.", "Server error. I gave up.", "pay: Server error (expected: A payment of 20 EUR with a coupon)"},
		{"201", `422 {"error": {"code": "bad_iban", "message": "Checksum is off", "id": 7}} twice`, "pay: 422 bad_iban, Checksum is off twice"},
		{"201", `"Card declined: wrong postal code." I asked my user.`, `pay: "Card declined: wrong postal code."`},
		{"成功", "金額の小数点以下が切り捨てられます。利用者が困っています。", "pay: 金額の小数点以下が切り捨てられます"},
		{"201", "???", "pay: ???"},
		{"201", strings.Repeat("amount rounded ", 50), "pay: " + strings.Repeat("amount rounded ", 6) + "amount…"},
	} {
		assert.Equal(t, c[2], score.Title("pay", c[0], c[1]))
	}
}

func TestAttachingWhatWasAskedForMakesAVagueReportActionable(t *testing.T) {
	for _, content := range realEvidence {
		assert.GreaterOrEqual(t, scoreOf(bug("it is broken", "", content)), domain.ActionableScore, content)
	}
}

func TestGatewayRecordCountsAsEvidence(t *testing.T) {
	sub := toolReport(domain.ToolErrorResponse, "a label", "it failed")
	with := func(gw *domain.GatewayRecord) float64 { return score.Assess(sub, gw).Score }
	failed := with(record(domain.OutcomeHTTPError, 422))
	assert.GreaterOrEqual(t, failed, domain.ActionableScore)
	assert.Greater(t, failed, with(unverified(record(domain.OutcomeHTTPError, 422))))
	assert.Greater(t, with(record(domain.OutcomeOK, 200)), with(nil))
	assert.Less(t, with(nil), domain.ActionableScore)
}

func TestHintsNameWhatIsMissing(t *testing.T) {
	assert.Equal(t, []string{
		"Say when it happens and when it does not: the input, size or state that makes the difference.",
		"Attach the address and passage of the documentation, and the call and response that contradict it.",
		"Name the fields, values, error codes or request ids involved.",
		"Give the steps or the request that reproduce it, and say how often in signal.reproducibility.",
		"Say what you expected instead, and where that is documented.",
	}, score.Assess(minimalExample(), nil).Hints)
	complete := bug("Label returns 500 when weight_kg has decimals", "The docs allow fractions. Whole kilos print fine.",
		`POST /v1/shipments {"weight_kg": 2.5, "carrier": "dhl"} -> 500 {"request_id": "req_8Hq2x"}`)
	assert.Equal(t, []string{}, score.Assess(complete, nil).Hints)
	assert.NotContains(t, fmt.Sprint(score.Assess(toolReport(domain.ToolOther, "a", "b"), nil).Hints), "Attach")
}

func TestEvidenceRequestSuitsTheKindOfReport(t *testing.T) {
	for _, c := range []struct {
		category domain.Category
		kind     domain.SurfaceKind
		asks     string
		first    domain.EvidenceType
	}{
		{domain.CategoryBug, "", "status and error body", domain.EvidenceHTTPSummary},
		{domain.CategoryBug, domain.KindCLICommand, "exit code", domain.EvidenceStderr},
		{domain.CategoryBug, domain.KindSDKMethod, "stack trace", domain.EvidenceStderr},
		{domain.CategoryBug, domain.KindMCPTool, "tool's arguments", domain.EvidenceLog},
		{domain.CategoryDocsMismatch, "", "passage of the documentation", domain.EvidenceHTTPSummary},
		{domain.CategoryQualityDegradation, "", "timings", domain.EvidenceHTTPSummary},
		{domain.CategoryFeatureGap, "", "the task", domain.EvidenceReproSteps},
	} {
		sub := bug("it is broken", "")
		sub.Category, sub.Kind = c.category, c.kind
		message, types := score.MissingEvidence(sub, score.Assess(sub, nil))
		assert.Contains(t, message, c.asks)
		assert.NotContains(t, message, "Name the exact surface", "the report named it")
		assert.Equal(t, c.first, types[0])
	}
}

func TestAssessmentQuotesNoAgent(t *testing.T) {
	sub := bug("zebra returns 500", "zebra_field timed out", "zebra")
	sub.Surface = "GET /zebra"
	a := score.Assess(sub, nil)
	message, _ := score.MissingEvidence(sub, a)
	encoded, err := json.Marshal(a)
	require.NoError(t, err)
	assert.NotContains(t, string(encoded)+message, "zebra")
}

// BenchmarkAssessLargest fills all ten pieces of evidence with what is slowest to read.
func BenchmarkAssessLargest(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "the request timed out when ", "numbers": "500 ", "names": "aB_%d.c/d ", "one token": "a", "hedges": "not timed out ",
	} {
		var text strings.Builder
		for i := 0; text.Len() < 64<<10; i++ {
			text.WriteString(strings.ReplaceAll(unit, "%d", fmt.Sprint(i)))
		}
		sub := bug("big", "")
		for range domain.MaxEvidence {
			sub.Evidence = append(sub.Evidence, domain.Evidence{Content: text.String()})
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				score.Assess(sub, nil)
			}
		})
	}
}

// Real reports hold ids, brands and code names that are spelled like nothing else.
func TestAnOddWordDoesNotHideAClearReport(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 200 {
		odd := junk(random, []string{lower, lower + digits, digits + "abcdef", "bdkvzaeu"}[random.IntN(4)], 4+random.IntN(29))
		for _, sub := range []domain.Submission{
			bug("Creating "+odd+" returns 500", "Got 500 with "+odd+"_failed on every try."),
			bug(odd+" returns 503", ""),
			bug("Checkout fails with 502 for "+odd, ""),
			bug("Listing "+odd+" ignores the "+odd+"_limit parameter", "Expected 10 items, as the docs say. Got all 250 instead."),
			bug("Invoice total is wrong "+odd, "The tax is added twice for "+odd+"."),
		} {
			require.GreaterOrEqual(t, scoreOf(sub), domain.ActionableScore, sub.Title)
		}
	}
}
