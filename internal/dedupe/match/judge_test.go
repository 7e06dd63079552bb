package match_test

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"earshot/internal/dedupe/match"
	"earshot/internal/domain"
)

// report reads "surface | title | summary | evidence | domain", of which only the first is needed.
func report(text string) *match.Doc {
	f := append(strings.Split(text, "|"), "", "", "", "")
	sub := domain.Submission{Surface: f[0], Title: f[1], Summary: f[2], Domain: f[4]}
	if f[3] != "" {
		sub.Evidence = []domain.Evidence{{Type: domain.EvidenceLog, Content: f[3]}}
	}
	return match.Describe(sub, nil, nil)
}

// group files reports in an empty workspace, with no help from fingerprints, and names each one's problem by its founder's place.
func group(reports ...string) (problems string, last match.Verdict) {
	corpus, profiles := match.NewCorpus(), map[int64][]*match.Profile{}
	var names []string
	for i, text := range reports {
		doc := report(text)
		var families []match.Family
		for _, c := range corpus.Candidates(doc, 14) {
			families = append(families, match.Family{Candidate: c, ProblemID: fmt.Sprint(c.Family), Profiles: profiles[c.Family]})
		}
		last = corpus.Judge(doc, families)
		family := int64(i)
		for _, f := range families {
			if f.ProblemID == last.ProblemID {
				family = f.Family
			}
		}
		profiles[family] = append(profiles[family], doc.Profile)
		corpus.Add(family, doc.Profile)
		names = append(names, fmt.Sprint(family))
	}
	return strings.Join(names, " "), last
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
		for _, order := range [][]string{{pair[0], pair[1]}, {pair[1], pair[0]}} {
			problems, verdict := group(order...)
			assert.Equal(t, "0 0", problems, "%s: %s", name, verdict.Reason)
		}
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
		problems, verdict := group(pair[0], pair[1])
		assert.Equal(t, "0 1", problems, "%s: %s", name, verdict.Reason)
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
		problems, _ := group(reports...)
		assert.Equal(t, want, problems, reports)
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
	require.Len(t, verdict.Bridge, 1)
	require.Equal(t, "0", verdict.Bridge[0].ProblemID)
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
		decoded, err := match.Decode(data)
		require.NoError(t, err)
		require.Equal(t, data, decoded.Encode())
		_, err = match.Decode(data[:len(data)-1])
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
	first, corpus := feedback("Timestamps are in local time with no offset"), match.NewCorpus()
	corpus.Add(1, first.Profile)
	families := []match.Family{{ProblemID: "p", Profiles: []*match.Profile{first.Profile}}}
	require.Equal(t, "p", corpus.Judge(feedback("No offset on the timestamps"), families).ProblemID)
	require.Empty(t, corpus.Judge(feedback("The recipient is somebody else"), families).ProblemID)
}

// Stored profiles are remade only when the version rises, so it must rise with any change to how text is read.
func TestReadingIsFixedForThisVersion(t *testing.T) {
	t.Parallel()
	doc := report(`POST /v1/parcels/17?mode=fast|shelf_height is refused|` + account + `|HTTP 500 {"code":"depot_closed"}|api.acme.example`)
	got := fmt.Sprintf("%d %s %x", match.Version, doc.Fingerprint, crc32.ChecksumIEEE(doc.Profile.Encode()))
	require.Equal(t, "2 c4a322cabce2193f4b6eea2ddcf8eb37 b06e98aa", got, "raise match.Version, then record the new value")
}

func TestTheErrorInALongLogIsFound(t *testing.T) {
	t.Parallel()
	noise := strings.Repeat("12:00:01 worker polled the queue\n", 1000)
	form := "POST /v1/parcels|Booking fails||" + noise + `ERROR {"code":"%s"}` + "\n" + noise
	problems, _ := group(fmt.Sprintf(form, "depot_closed"), fmt.Sprintf(form, "route_full"), fmt.Sprintf(form, "depot_closed"))
	require.Equal(t, "0 1 0", problems)
}
