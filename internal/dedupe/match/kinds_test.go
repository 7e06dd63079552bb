package match_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
)

func TestReportsDoNotMergeForSharingALanguage(t *testing.T) {
	t.Parallel()
	assertGroups(t, "0 1 2", "Japanese",
		"POST /v1/orders|注文の作成時にクーポンが適用されません|注文を作成するときにクーポンを指定しましたが、合計金額が割引されていません。何度試しても同じ結果になります。",
		"POST /v1/orders|注文の作成時に配送先の住所が保存されません|注文を作成するときに住所を指定しましたが、建物名が保存されていません。何度試しても同じ結果になります。",
		"POST /v1/orders|確認メールが二重に届きます|注文を作成すると、お客様に同じ確認メールが二通届いてしまいます。",
	)
	assertGroups(t, "0 1 2", "Spanish",
		"POST /v1/orders|El cupón no se aplica al crear el pedido|Cuando creo un pedido con un cupón válido, el total no tiene el descuento que indica la documentación.",
		"POST /v1/orders|La dirección de envío se guarda sin el piso|Cuando creo un pedido para un cliente, la segunda línea de la dirección desaparece de la respuesta.",
		"POST /v1/orders|El correo de confirmación llega dos veces|Después de crear un pedido, el cliente recibe dos mensajes idénticos en su buzón.",
	)
}

func TestAReportInAnotherLanguageFindsItsDuplicate(t *testing.T) {
	t.Parallel()
	const english = "POST /v1/orders|Order gives 500 when gift_note has an emoji|Creating an order fails with 500 if gift_note holds an emoji. Plain text works."
	const spanish = "POST /v1/orders|Error 500 al crear un pedido con un emoji en gift_note|Si gift_note contiene un emoji, la petición falla. Con texto normal funciona."
	inBothOrders(t, "0 0", "Spanish and English", english, spanish)
	inBothOrders(t, "0 0", "Japanese and English", english,
		"POST /v1/orders|gift_note に絵文字を入れると 500 エラーになる|gift_note に絵文字が含まれていると注文の作成に失敗します。通常の文字だけなら成功します。")
	inBothOrders(t, "0 0", "both Spanish", spanish,
		"POST /v1/orders|Un emoji en gift_note provoca un error 500|El pedido no se crea cuando la nota de regalo lleva un emoji.")
}

func TestAToolMeetsItsEndpointWithNoDescription(t *testing.T) {
	t.Parallel()
	for tool, endpoint := range map[string]string{
		"addCartItem": "POST /v1/carts/crt_81/items", "list_shipments": "GET /api/v2/shipments",
		"mcp__shop__cancel_order": "POST /v1/orders/{id}/cancel", "update_category": "PUT /categories/7",
	} {
		viaTool := match.Describe(domain.Submission{Surface: tool, Tool: &domain.ToolFeedback{
			Name: tool, Expected: "Prices in the shop's currency", Actual: "The prices are in dollars although the shop uses euros",
		}}, nil, nil)
		problems, verdict := file(report(endpoint+"|Prices come back in dollars|Our shop's currency is the euro."), viaTool)
		assert.Equal(t, "0 0", problems, "%s: %s", tool, verdict.Reason)
		assert.Regexp(t, "^Same operation", verdict.Reason, tool)
	}
	inBothOrders(t, "0 1", "another tool", "delete_shipment|Prices come back in dollars", "GET /v2/shipments|Prices come back in dollars")
}

func TestAToolMeetsAnEndpointThatItIsNotNamedAfter(t *testing.T) {
	t.Parallel()
	const endpoint, tool = "POST /api/bookings|Allergy note is dropped", "reserve_table|The booking came back with no allergy note"
	inBothOrders(t, "0 0", "one fault", endpoint, tool)
	inBothOrders(t, "0 1", "two faults", "POST /api/bookings|Deposit is taken in dollars|The venue charges in euros.", tool)
	_, verdict := groupByMeaning(t, endpoint, tool)
	assert.False(t, verdict.Sure, verdict.Reason)
}

func TestOneSymptomDoesNotJoinAToolToAnotherEndpoint(t *testing.T) {
	t.Parallel()
	for endpoint, tool := range map[string]string{
		"GET /v1/orders|Times out for large accounts":     "list_users|Timeout when the account is large",
		"GET /v1/orders|Second page repeats the last row": "list_users|Duplicate row at the start of page two",
		"POST /v1/orders|500 when the name has an emoji":  "create_user|Emoji in name gives a 500",
		"GET /v1/orders/1|Responds with stale totals":     "delete_basket|The order's totals are stale afterwards",
	} {
		inBothOrders(t, "0 1", tool, endpoint, tool)
	}
}

func TestANameInAPathSplitsNoProblem(t *testing.T) {
	t.Parallel()
	const fault = "|Archived entries are listed as active|The archived flag is false for every entry."
	for name, paths := range map[string][3]string{
		"a user":       {"0 0", "GET /users/alice/projects", "GET /users/bob/projects"},
		"at the end":   {"0 0", "GET /v1/teams/night-shift", "GET /v1/teams/dispatch"},
		"in two parts": {"0 0", "GET /repos/acme/widgets/issues", "GET /repos/globex/gears/issues"},
		"an action":    {"0 1", "GET /v1/users/search", "GET /v1/users/export"},
		"another part": {"0 1", "GET /users/alice/projects", "GET /users/alice/followers"},
	} {
		inBothOrders(t, paths[0], name, paths[1]+fault, paths[2]+fault)
	}
	inBothOrders(t, "0 0", "named in the text",
		"GET /users/alice|GET /users/alice omits the avatar", "GET /users/bob|GET /users/bob omits the avatar")
}

func TestAStockErrorBodyDoesNotOutweighTheCondition(t *testing.T) {
	t.Parallel()
	const body = `HTTP/1.1 500 {"error":{"code":"internal_error","message":"An unexpected condition prevented the service from ` +
		`fulfilling your request. Our engineers have been notified. Please retry later or contact support quoting the request id."}}`
	assertGroups(t, "0 1 2 0", "reports",
		"POST /v1/invoices|500 when the currency is JPY||"+body,
		"POST /v1/invoices|500 with an emoji in the memo||"+body,
		"POST /v1/invoices|Fails if there are no line items||"+body,
		"POST /v1/invoices|Invoices in JPY give 500|Any other currency is fine.|"+body,
	)
}

func TestOppositeFaultsAndOtherLimitsStayApart(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string][2]string{
		"a denial":   {"Sales tax is applied to gift cards", "Sales tax is not applied to gift cards"},
		"an antonym": {"Reminders are sent an hour early", "Reminders are sent an hour late"},
		"a limit":    {"Uploads over 5 MB are refused", "Uploads over 50 MB are refused"},
		"a lifetime": {"The download link expires after 15 minutes", "The download link expires after 60 minutes"},
		"a setting":  {"Results are empty with page_size=0", "Results are empty with page_size=500"},
	} {
		inBothOrders(t, "0 1", name, "POST /v1/files|"+pair[0], "POST /v1/files|"+pair[1])
		inBothOrders(t, "0 1", name+", untitled", "POST /v1/files||"+pair[0], "POST /v1/files||"+pair[1])
	}
	inBothOrders(t, "0 0", "a measurement", "GET /v1/files|Listing stalls after 30012 ms", "GET /v1/files|Listing stalls after 30177 ms")
	inBothOrders(t, "0 0", "one limit", "POST /v1/files|Uploads over 5 MB are refused", "POST /v1/files|Any upload above 5 MB is refused")
}

func TestTheLocalModelSeesThroughOtherWords(t *testing.T) {
	t.Parallel()
	reports := []string{
		"POST /v1/payments|Customer is charged twice|Retrying a payment creates a duplicate charge on the card.",
		"POST /v1/payments|Double billing on retry|The buyer was billed two times for one purchase after I resent the request.",
	}
	_, byWords := group(reports...)
	_, byMeaning := groupByMeaning(t, reports...)
	assert.Less(t, byWords.Similar[0].Score, 0.5)
	assert.Greater(t, byMeaning.Similar[0].Score, 0.5)
}
