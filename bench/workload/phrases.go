package workload

import "strings"

// kind is a way to fail, with the ways in which agents put it. FIELD, OTHER, CODE and CALL stand for a fault's own.
type kind struct {
	category string
	status   int
	titles   []string
	accounts []string
	// answer is the API's own message, which is the same whoever quotes it.
	answer string
}

var kinds = []kind{
	{"bug", 422, []string{"FIELD is rejected when OTHER is set", "Cannot send FIELD together with OTHER", "422 CODE for a valid FIELD"},
		[]string{"I sent a valid FIELD along with OTHER and the call was refused with CODE.", "CALL answers 422 whenever both FIELD and OTHER are in the body.", "The request fails validation on FIELD as soon as OTHER is present, though each works alone."},
		"FIELD is not allowed in combination with OTHER"},
	{"bug", 200, []string{"FIELD is silently dropped", "Saved object loses FIELD", "FIELD is not persisted after an update"},
		[]string{"The update succeeds, but reading the object back shows FIELD as null while OTHER is kept.", "CALL accepts FIELD and then discards it; OTHER is stored as expected.", "After a successful write FIELD is missing from the response, and only OTHER has changed."},
		"FIELD was ignored while applying OTHER"},
	{"docs_mismatch", 400, []string{"Docs call FIELD optional but it is required", "FIELD is required, contrary to the reference", "Undocumented requirement for FIELD"},
		[]string{"The reference lists FIELD as optional, yet leaving it out gives CODE.", "Following the documented example with only OTHER fails, because FIELD must be given too.", "CALL demands FIELD although the documentation says that OTHER is enough."},
		"missing required parameter FIELD for OTHER"},
	{"bug", 200, []string{"Pagination repeats rows when sorted by FIELD", "Duplicate items across pages with sort=FIELD", "Cursor does not advance when ordering by FIELD"},
		[]string{"Paging through results ordered by FIELD and filtered on OTHER returns the same rows again.", "The next cursor of CALL leads back to the first page if the sort key is FIELD.", "With OTHER as a filter and FIELD as the order, page two repeats page one."},
		"cursor for FIELD was reset by OTHER"},
	{"docs_mismatch", 200, []string{"FIELD comes back as a string, not a number", "Wrong type for FIELD in the response", "Schema says integer but FIELD is text"},
		[]string{"The schema declares FIELD an integer, but the response quotes it, unlike OTHER.", "My parser fails because CALL returns FIELD as a string next to a numeric OTHER.", "FIELD is serialised as text, which breaks generated clients that compare it with OTHER."},
		"FIELD is formatted by the legacy OTHER serialiser"},
	{"bug", 409, []string{"Spurious conflict on FIELD", "409 CODE although FIELD is unique", "A fresh FIELD is reported as taken"},
		[]string{"Every new value of FIELD is said to exist already under the same OTHER.", "CALL returns a conflict for a FIELD that was generated a moment ago.", "Creating an object fails with CODE, even though no other object has this FIELD or OTHER."},
		"FIELD already exists in OTHER"},
	{"friction", 400, []string{"Error for a bad FIELD does not say what is allowed", "Unhelpful message when FIELD is wrong", "Had to guess the format of FIELD"},
		[]string{"It took six tries to find the format of FIELD, because the error names only OTHER.", "CALL refuses FIELD with CODE and gives no hint of the accepted values.", "The message blames OTHER when the real mistake is in FIELD."},
		"invalid OTHER near FIELD"},
	{"feature_gap", 400, []string{"No way to filter by FIELD", "Filtering on FIELD is unsupported", "Please allow FIELD as a filter"},
		[]string{"I had to download everything, since results can be narrowed by OTHER but not by FIELD.", "CALL has no parameter for FIELD, so a simple lookup needs hundreds of requests.", "Passing FIELD as a filter gives CODE; only OTHER is supported."},
		"unknown filter FIELD, try OTHER"},
	{"quality_degradation", 200, []string{"FIELD is stale for minutes after a change", "Reads return an old FIELD", "FIELD lags behind OTHER"},
		[]string{"After changing OTHER, FIELD keeps its previous value for several minutes.", "CALL serves a cached FIELD that no longer agrees with OTHER.", "Polling shows the new OTHER at once but an outdated FIELD long afterwards."},
		"FIELD is being recomputed from OTHER"},
}

var outages = []kind{
	{"bug", 500, []string{"500 when FIELD is empty", "Server error on an empty FIELD", "Empty FIELD crashes the endpoint"},
		[]string{"Sending an empty FIELD with any OTHER ends in an internal server error.", "CALL fails with a 500 and CODE each time that FIELD is blank.", "The server crashes on a blank FIELD instead of validating it like OTHER."},
		"nil value while reading FIELD of OTHER"},
	{"bug", 504, []string{"Gateway timeout when expanding FIELD", "Request with expand=FIELD times out", "504 whenever FIELD is included"},
		[]string{"Asking for FIELD makes the call hang until a 504, while OTHER alone is quick.", "CALL times out with CODE if FIELD is expanded.", "No answer comes for thirty seconds once FIELD is requested beside OTHER."},
		"deadline exceeded loading FIELD for OTHER"},
}

// asides are what agents add around any fault.
var asides = []string{
	"I was reconciling last month's records for a customer.", "Retrying three times with backoff changed nothing.",
	"The same request worked in the sandbox yesterday.", "This blocks the rest of my task, so I told the user to wait.",
	"I checked the changelog and found no mention of it.", "A smaller payload gives the same result.",
	"The official client library behaves the same way as a raw request.", "I noticed it during a nightly synchronisation job.",
	"My user asked me to import a spreadsheet of about two hundred rows.", "Other endpoints respond normally with the same account.",
	"For now I skip the affected records and carry on.", "It happens in both the European and the American region.",
	"I expected the behaviour that the getting started guide describes.", "The status page shows no incident.",
	"I can reproduce it from a clean project.", "Changing the version header made no difference.",
}

var (
	methods   = []string{"GET", "POST", "PATCH", "PUT"}
	resources = strings.Fields(`orders invoices customers payments refunds shipments products carts coupons accounts
		projects tickets documents calendars contacts devices warehouses subscriptions payouts disputes
		campaigns bookings vehicles contracts suppliers employees datasets pipelines clusters domains`)
	parts = strings.Fields(`items notes labels events members settings exports addresses attachments versions
		limits rules schedules totals approvals comments links previews transfers reminders`)
	attributes = strings.Fields("id date amount code mode count name ref kind limit zone rate")
	verdicts   = strings.Fields("failed invalid refused mismatch error unsupported")
	severities = []string{"low", "medium", "medium", "high"}
	agents     = [][2]string{
		{"northwind", "coder"}, {"northwind", "browser"}, {"contoso", "assistant"}, {"fabrikam", "ops-agent"},
		{"tailspin", "planner"}, {"litware", "sync-bot"}, {"adatum", "researcher"}, {"proseware", "cli"},
	}
)
