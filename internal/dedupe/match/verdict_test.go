package match_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/dedupe/embedding"
	"earshot/internal/dedupe/embedding/embeddingtest"
	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
)

// submission reads "surface | title | summary | evidence | domain", of which only the first is needed.
func submission(text string) domain.Submission {
	f := append(strings.Split(text, "|"), "", "", "", "")
	sub := domain.Submission{Surface: f[0], Title: f[1], Summary: f[2], Domain: f[4]}
	if f[3] != "" {
		sub.Evidence = []domain.Evidence{{Type: domain.EvidenceLog, Content: f[3]}}
	}
	return sub
}

func report(text string) *match.Doc { return match.Describe(submission(text), nil, nil) }

// file puts submissions in an empty workspace, and names each one's problem by its first report's place.
func file(docs ...*match.Doc) (problems string, last domain.Match) {
	corpus := match.NewCorpus(match.Fitted())
	var names []string
	for i, doc := range docs {
		last = corpus.Find(doc, match.Scope{})
		name := cmp.Or(last.ProblemID, fmt.Sprint(i))
		if last.ProblemID == "" || last.Novel {
			corpus.Put(corpus.Prepare(match.Exemplar{ID: int64(i + 1), ProblemID: name, Fingerprint: doc.Fingerprint, Profile: doc.Profile}, doc.Embedding))
		}
		names = append(names, name)
	}
	return strings.Join(names, " "), last
}

func embed(t *testing.T, doc *match.Doc) *match.Doc {
	t.Helper()
	embedded := *doc
	var err error
	embedded.Embedding, err = embeddingtest.Model(t).Embed(t.Context(), embedding.Request{Text: doc.Passage()})
	require.NoError(t, err)
	return &embedded
}

func group(reports ...string) (problems string, last domain.Match) {
	var docs []*match.Doc
	for _, text := range reports {
		docs = append(docs, report(text))
	}
	return file(docs...)
}

// groupByMeaning is group with the local model.
func groupByMeaning(t *testing.T, reports ...string) (problems string, last domain.Match) {
	t.Helper()
	var docs []*match.Doc
	for _, text := range reports {
		docs = append(docs, embed(t, report(text)))
	}
	return file(docs...)
}

// assertGroups checks the problems of some reports, without the local model and with it.
func assertGroups(t *testing.T, want, name string, reports ...string) {
	t.Helper()
	problems, verdict := group(reports...)
	assert.Equal(t, want, problems, "%s, by words: %s", name, verdict.Reason)
	problems, verdict = groupByMeaning(t, reports...)
	assert.Equal(t, want, problems, "%s, by meaning: %s", name, verdict.Reason)
}

// inBothOrders checks the problems of a pair of reports, whichever comes first.
func inBothOrders(t *testing.T, want, name, a, b string) {
	t.Helper()
	assertGroups(t, want, name, a, b)
	assertGroups(t, want, name, b, a)
}

const account = "The request follows the reference, was tried three times with fresh keys, and gave 500 on each of them."

func TestPairsThatAreOneFault(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string][2]string{
		"numbers": {"GET /orders/481|GET /orders/481 failed", "GET /orders/977|GET /orders/977 failed"},
		"paraphrase": {
			"POST /v1/carts/{id}/checkout|Checkout returns 500 when the cart holds a gift card|Carts without one go through.",
			"post /v1/carts/crt_8Hq2/checkout/|gift cards crash checkout|Server error as soon as a gift card is in the cart.",
		},
		"substance in the log": {
			"PUT /v1/shelves/7|shelf_height above 90 is refused|The limit is documented as 200.",
			`https://api.acme.example/v1/shelves/:id|Job failed||HTTP 422 {"field":"shelf_height","message":"must be at most 90"}`,
		},
		"a name in prose": {
			"POST /v1/parcels|delivery_window is ignored|Parcels come at any hour.",
			"/v1/parcels|The delivery window that I chose had no effect",
		},
		"a tool and its endpoint": {
			"POST /v1/parcels|Fragile parcels lose their insurance|The insured flag is false afterwards.",
			"create_parcel|insurance dropped for fragile parcel",
		},
		"complaint swapped": {
			"GET /v1/stock|Stock lookup fails for discontinued lines", "GET /v1/stock|Stock lookup errors for discontinued lines",
		},
		"customer swapped": {
			"GET /v1/stock|Reserved stock is negative|It happened to our customer Alice on Monday after a return.",
			"GET /v1/stock|Reserved stock is negative|It happened to our customer Bob on Friday after a return.",
		},
		"title retold": {
			"POST /v1/orders|Empty coupon breaks checkout|" + account, "POST /v1/orders|Sending the coupon as an empty string is fatal|" + account,
		},
		"another remark": {
			"POST /v1/orders|Empty coupon breaks checkout|" + account + " A bakery lost its morning trade.",
			"POST /v1/orders|Empty coupon breaks checkout|" + account + " Our nightly suite is blocked.",
		},
		"only a status": {"POST /pay|POST /pay returned 500", "POST /pay|Internal Server Error (HTTP 500)"},
		"domain spelled": {
			"GET /a|Totals exclude tax|||https://API.acme.example/", "GET /a|Tax is excluded from totals|||Acme API",
		},
		"no spaces": {"POST /v1/parcels|邮政编码为空时无法创建包裹", "POST /v1/parcels|邮政编码为空时无法创建包裹了"},
	} {
		inBothOrders(t, "0 0", name, pair[0], pair[1])
	}
}

func TestPairsThatAreTwoFaults(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string][2]string{
		"status":                  {"POST /pay|POST /pay returned 401", "POST /pay|POST /pay returned 504"},
		"operation":               {"GET /v1/orders|The list is empty although rows exist", "GET /v1/users|The list is empty although rows exist"},
		"method":                  {"GET /v1/orders/1|Responds with stale totals", "PUT /v1/orders/1|Responds with stale totals"},
		"version":                 {"GET /v1/orders|Responds with stale totals", "GET /v2/orders|Responds with stale totals"},
		"host":                    {"GET /a|Totals exclude tax|||api.acme.example", "GET /a|Totals exclude tax|||api.globex.example"},
		"short on two operations": {"GET /v1/orders|Order export times out", "GET /v1/users|Timeout while exporting users"},
		"unrelated titles":        {"POST /v1/orders|Emoji in the memo|" + account, "POST /v1/orders|Negative quantity|" + account},
		"error code": {
			`POST /v1/parcels|Cannot book a parcel pickup||409 {"code":"depot_closed"}`,
			`POST /v1/parcels|Parcel pickup booking is refused||409 {"code":"route_full"}`,
		},
		"error type": {
			`POST /v1/parcels|Cannot book a parcel pickup||409 {"error":{"type":"depot_closed"}}`,
			`POST /v1/parcels|Parcel pickup booking is refused||409 {"error":{"type":"route_full"}}`,
		},
		"one stock message": {
			`POST /v1/parcels|Islands cannot be reached|Mainland towns work.|422 {"message":"Carrier declined the consignment, contact support"}`,
			`POST /v1/parcels|Tubes are turned away|Cubes work.|422 {"message":"Carrier declined the consignment, contact support"}`,
		},
		"field, reworded": {
			"POST /v1/parcels|sender_postcode is rejected with 422|A well-formed value fails validation.",
			"POST /v1/parcels|Validation gives 422 for a well-formed recipient_postcode",
		},
		"setting": {
			"GET /v1/labels|Label is blurred with format=png|The barcode on the label cannot be scanned.",
			"GET /v1/labels|Barcode missing from the label|With format=pdf there is nothing to scan.",
		},
	} {
		inBothOrders(t, "0 1", name, pair[0], pair[1])
	}
}

func TestAnAmountCountsHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	likeness := func(wait, count string) float64 {
		_, verdict := group("GET /v1/stock|Stalls for 45 past 1200 shelves", "GET /v1/stock|Audit of "+count+" bins hangs for "+wait)
		return verdict.Similar[0].Score
	}
	require.InDelta(t, likeness("45", "1200"), likeness("45.0s", "1,200"), 1e-9)
	require.Greater(t, likeness("45", "1200"), likeness("450", "12"))
}

func TestNumericErrorCodesAreNotMasked(t *testing.T) {
	t.Parallel()
	problems, _ := group("POST /a|Upload fails with error code 7012", "POST /a|Upload fails with error code 7013")
	require.Equal(t, "0 1", problems)
}

func TestAReportThatSaysLittleJoinsOnlyWhenThereIsNoChoice(t *testing.T) {
	t.Parallel()
	const gift, emoji = "POST /pay|Gift cards give 500", "POST /pay|500 when the memo holds an emoji"
	for want, reports := range map[string][]string{
		"0 0":     {gift, "POST /pay|Returned 500"},
		"0 1 2 0": {"POST /pay|Returned 500", gift, emoji, "POST /pay|Fails with 500"},
		"0 1 2":   {gift, emoji, "POST /pay|Returned 500"},
		"0 1 0":   {gift, "GET /pay|Totals exclude tax", "POST /pay"},
		"0 1":     {gift, "POST /pay|Returned 401"},
	} {
		assertGroups(t, want, want, reports...)
	}
}

func TestAReportThatMatchesTwoProblemsBridgesThem(t *testing.T) {
	t.Parallel()
	problems, verdict := group(
		"GET /v1/labels|Barcode is blurred and unreadable",
		"GET /v1/labels|Thermal printer resolution too low",
		"GET /v1/labels|Low resolution leaves the barcode blurred on a thermal printer",
	)
	require.Equal(t, "0 1 1", problems)
	require.Len(t, verdict.MergeCandidates, 1)
	require.Equal(t, "0", verdict.MergeCandidates[0].ProblemID)
	require.Equal(t, "1", verdict.Similar[0].ProblemID)
	require.Regexp(t, `^Same operation, \d+ telling words in common`, verdict.Reason)
	require.NotContains(t, verdict.Reason, "thermal", "a reason passes through Temporal")
}

func TestFingerprintIgnoresIDsNumbersAndCase(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		const form = "GET /orders/%[1]s|Order %[1]s lost %[2]d items|%[3]s at 2027-01-0%[2]dT10:00:00Z"
		id := rapid.StringMatching(`[1-9][0-9]{3,8}|ord_[a-z]{0,3}[A-Z][A-Za-z0-9]{4}|req_[a-f]{0,4}[0-9]{2}[0-9a-f]{0,4}|[A-Z]{3}-[0-9]{1,4}`).
			Filter(func(id string) bool { return !strings.HasPrefix(id, "ERR") && !strings.HasPrefix(id, "COL") }).Draw(t, "id")
		got := report(fmt.Sprintf(form, id, rapid.IntRange(1, 9).Draw(t, "count"), "SEEN  "))
		require.Equal(t, report(fmt.Sprintf(form, "17", 3, "seen")).Fingerprint, got.Fingerprint)
	})
}

func TestAnyTextGivesABoundedProfileThatSurvivesStorage(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-cA-C0-5_ .:="/{}é-]{0,60}`))
		sub := domain.Submission{Surface: text.Draw(t, "surface"), Domain: text.Draw(t, "domain"), Title: text.Draw(t, "title")}
		sub.Evidence = []domain.Evidence{{Content: strings.Repeat(text.Draw(t, "evidence"), 300)}}
		data := match.Describe(sub, nil, nil).Profile.Encode()
		require.Less(t, len(data), 3000)
		decoded, err := match.Decode("", data)
		require.NoError(t, err)
		require.Equal(t, data, decoded.Encode())
		_, err = match.Decode("", data[:len(data)-1])
		require.Error(t, err)
	})
}

func TestToolReportsAreToldApartByWhatHappened(t *testing.T) {
	t.Parallel()
	feedback := func(actual string) *match.Doc {
		const expected = "The parcel with its tracking history, carrier and weight"
		return match.Describe(domain.Submission{
			Surface: "get_parcel", Title: "get_parcel: " + actual, Summary: "Expected: " + expected + "\nActual: " + actual,
			Tool: &domain.ToolFeedback{Name: "get_parcel", Expected: expected, Actual: actual},
		}, nil, nil)
	}
	problems, _ := file(
		feedback("Timestamps are in local time with no offset"), feedback("No offset on the timestamps"),
		feedback("The recipient is somebody else"))
	require.Equal(t, "0 0 2", problems)
}

// Stored profiles are remade only when the version rises, so it must rise with any change to how text is read.
func TestReadingIsFixedForThisVersion(t *testing.T) {
	t.Parallel()
	doc := report(`POST /v1/parcels/17?mode=fast|shelf_height is refused|` + account + `|HTTP 500 {"code":"depot_closed"}|api.acme.example`)
	got := fmt.Sprintf("%d %s %x", match.Version, doc.Fingerprint, crc32.ChecksumIEEE(doc.Profile.Encode()))
	require.Equal(t, "4 8321ee9019bd7ae288222ede46618b7c 2d7e459e", got, "raise match.Version, then record the new value")
}

func TestTheErrorInALongLogIsFound(t *testing.T) {
	t.Parallel()
	noise := strings.Repeat("12:00:01 worker polled the queue\n", 1000)
	form := "POST /v1/parcels|Booking fails||" + noise + `ERROR {"code":"%s"}` + "\n" + noise
	problems, _ := group(fmt.Sprintf(form, "depot_closed"), fmt.Sprintf(form, "route_full"), fmt.Sprintf(form, "depot_closed"))
	require.Equal(t, "0 1 0", problems)
}
