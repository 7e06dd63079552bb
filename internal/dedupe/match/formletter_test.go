package match_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestFormLettersStayApartAndTheirRepeatsMerge(t *testing.T) {
	t.Parallel()
	subjects := []string{
		"email", "phone", "amount", "amount_total", "type", "status", "user", "message", "order", "shipTo.zip",
		"field_17", "field_18", "address_line_1", "address_line_2", "E1042", "E1043", "QUOTA_SPENT", "Colour", "Weight",
	}
	for _, form := range []string{
		"POST /v1/orders|Order is rejected because of %[1]s|Creating order %[2]d as documented gives 422, and a retry after %[2]d ms does too.",
		"POST /v1/orders|Validation fails|Creating order %[2]d as documented gives 422 and blames %[1]s although it is well formed.",
		`POST /v1/orders|Validation fails|Creating an order as documented gives 422.|req_%[2]dx {"error":{"message":"cannot read %[1]s here"}}`,
		`POST /v1/orders|Validation fails|Creating an order as documented gives 422.|req_%[2]dx {"field":"%[1]s"}`,
		"POST /v1/orders|Bulk import rejects clean rows|It gives 422 for rows that match the schema.|%[2]d ERROR the importer cannot read %[1]s here",
		"POST /v1/orders|Bulk import rejects clean rows|It gives 422 for rows that match the schema.|%[2]d importer says that %[1]s is not allowed",
		`POST /v1/orders|Bulk import rejects a clean %[1]s|Row %[2]d matches the schema.|HTTP 422 {"message":"Bulk import was rejected"}`,
		`POST /v1/orders|Bulk import rejects clean rows|Row %[2]d matches the schema, yet it blames %[1]s.|HTTP 422 {"code":"invalid_row"}`,
	} {
		var reports, want []string
		for i := range 2 * len(subjects) {
			reports = append(reports, fmt.Sprintf(form, subjects[i%len(subjects)], 1000+37*i))
			want = append(want, fmt.Sprint(i%len(subjects)))
		}
		assertGroups(t, strings.Join(want, " "), form, reports...)
	}
}

const giftCardLog = "POST /v1/checkout|Checkout crashes on gift cards|A cart with a gift card gives 500, and one without goes through.|" +
	"12:00:01 INFO %s\n12:00:02 ERROR the checkout call ended in a 500 %s and the cart was left as it had been before"

func TestOneTextWithLogsThatDifferInPlainWordsIsOneFault(t *testing.T) {
	t.Parallel()
	for name, logs := range map[string][4]string{
		"another line":      {"starting on runner alpha", "", "starting on runner bravo", ""},
		"several words":     {"warm pool, morning shift", "", "cold pool, evening batch", ""},
		"a value":           {"start", "region=west", "start", "region=east"},
		"what happened":     {"start", "so the socket closed", "start", "so the socket aborted"},
		"the error's aside": {"start", "during the smoke suite", "start", "during the canary rollout"},
	} {
		inBothOrders(t, "0 0", name, fmt.Sprintf(giftCardLog, logs[0], logs[1]), fmt.Sprintf(giftCardLog, logs[2], logs[3]))
	}
}

func TestAFieldOrCodeAmidALogsChatterIsAnotherFault(t *testing.T) {
	t.Parallel()
	for name, logs := range map[string][4]string{
		"a name":        {"warm pool", "at card_number in the smoke suite", "cold queue", "at card_expiry in the canary rollout"},
		"a plain field": {"warm pool", "as email is required by the smoke suite", "cold queue", "as phone is required by the canary rollout"},
		"a lone word":   {"warm pool", "over the colour", "cold queue", "over the weight"},
		"a code":        {"warm pool", "code=E1042 in the smoke suite", "cold queue", "code=E1043 in the canary rollout"},
	} {
		inBothOrders(t, "0 1", name, fmt.Sprintf(giftCardLog, logs[0], logs[1]), fmt.Sprintf(giftCardLog, logs[2], logs[3]))
	}
}

func TestParaphrasesWithTheSameEvidenceAreOneFault(t *testing.T) {
	t.Parallel()
	for name, texts := range map[string][3]string{
		"the evidence names the subject": {
			"A blank coupon_code breaks checkout|" + account, "A whitespace coupon_code breaks checkout|" + account,
			`HTTP 500 {"message":"cannot parse coupon_code"}`,
		},
		"the evidence names a plain field": {
			"Checkout breaks on a long memo|" + account, "Checkout breaks on a wordy memo|" + account, `HTTP 500 {"field":"memo"}`,
		},
		"title and summary retold": {
			"Gift cards crash checkout|" + account + " The basket had one.", "Server error at checkout when paying by gift card|" + account + " The trolley held a voucher.",
			`HTTP 500 {"message":"Internal error"}`,
		},
		"a longer telling": {
			"Gift cards crash checkout|" + account + " Shoppers give up.", "Gift cards crash checkout|" + account + " Buyers abandon their festive baskets.",
			`HTTP 500 {"message":"Internal error"}`,
		},
	} {
		inBothOrders(t, "0 0", name, "POST /v1/checkout|"+texts[0]+"|"+texts[2], "POST /v1/checkout|"+texts[1]+"|"+texts[2])
	}
}

func TestObservationsThatShareASentenceDifferOnlyByASubject(t *testing.T) {
	t.Parallel()
	const observed = "PUT /v1/rooms/7||%s. After a successful write %s is missing from the response, and only the timestamp has changed."
	for name, c := range map[string][5]string{
		"another opening": {"0 0", "Value silently dropped", "floor_plan", "Saved object loses data", "floor_plan"},
		"another field":   {"0 1", "Value silently dropped", "floor_plan", "Saved object loses data", "door_code"},
		"a plain subject": {"0 1", "Value silently dropped", "colour", "Value silently dropped", "weight"},
	} {
		inBothOrders(t, c[0], name, fmt.Sprintf(observed, c[1], c[2]), fmt.Sprintf(observed, c[3], c[4]))
	}
}
