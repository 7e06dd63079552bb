package score

import (
	"strings"

	"earshot/internal/english"
)

// The score counts only words from these lists and tokens of certain shapes, which is why length
// earns nothing. Words that fit any complaint (broken, error, fails, bad, work) are left out on purpose.
var (
	// symptoms say how something went wrong.
	symptoms = english.SetOf(stem, `abort absent accepted ambiguous appended blank blocked capped charged choke clamped clipped collide
		conflict contradict converted corrupt crash cut deadlock demanded denied deprecated differ disagree disappear
		discarded doubled drift dropped duplicate empty escaped exceed excluded exit expired forbidden freeze frozen garbled
		hang hidden hung ignored incomplete inconsistent insecure invalid inverted lack lag leak loop lose lost malformed
		mangled match misleading mismatch missing negative null omit outdated overflow overlap overwrite overwritten overwrote
		panic redirect refused rejected removed renamed reordered repeat replaced reset reversed revert rounded shifted
		shortened silently skipped slow slower stale stall stopped strip stuck swapped throttled throw threw timeout truncated twice
		unauthorised unauthorized unavailable unchanged unclear undefined undocumented unrecognised unrecognized unsorted
		unsupported vanish wiped bounce garbage gibberish scrambled shuffled unreachable unreadable`)
	// actions say that something was seen, but not what.
	actions = english.Set(`actual claims return returns returned returning responds responded yields shows displays requires treats produces`)
	// contrasts set what happened against what should have.
	contrasts = english.Set(`expected expecting docs documented documentation spec specification instead although though despite
		whereas supposed meant promises advertised previously changelog readme`)
	// subjects are the parts and operations of an API that a report can point at.
	subjects = english.SetOf(stem, `address amount archive argument array ascending assertion async attachment attribute auth
		authentication authorization backoff balance batch billing boolean bucket bulk byte cache callback cancel capture card
		cent certificate character charset checkout checksum cli column command comment config connection cookie cors create
		creation credential csv curl currency cursor database date decimal decode default delete delivery deploy descending
		description digit discount dns download email emoji encode entry enum etag event exception export false field file filter
		flag folder format fractional graphql grpc header host html idempotency image import index insert install integer
		invoice item job json key label latency length limit link list locale login lowercase mail metadata migration module
		nested newest notification oauth object offset oldest optional order package page pagination param parameter parse
		parser password path payload payment pdf permission poll port postal price project property proxy query queue quota
		quote range record refresh refund region retry role row schema scope sdk search secret session signature size socket
		sort ssl stream string subscription sync table tag tax template thumbnail timestamp timezone title tls token traceback
		transaction unicode update upload uppercase uri url utc uuid validation variable version webhook whitespace xml
		yaml zip

		apply arrive contain deliver equal exist fetch include persist read render save send sent store submit succeed

		account article avatar barcode booking calendar carrier cart catalog city contact country coupon device document dollar
		domain euro fee inventory language meeting payout photo receipt recipient reservation room schedule seat sender
		shipment sms stock subtotal task ticket total tracking transfer video wallet weight workspace`)
	// denials turn a subject into a symptom: "never sent", "no invoice", "wrong currency", and the t of "doesn't".
	denials = english.Set(`not t never no nothing cannot unable wrong incorrect still without`)
	// feelings follow a denial in complaints of any kind.
	feelings = english.Set(`pleased impressed satisfied fixed resolved solved addressed worked helped tested expected needed
		wanted amused appreciated succeed proceed`)
	// softContrasts count only if a fact follows them.
	softContrasts = english.Set(`but yet even still should while only`)
	// syntax marks a program's own output.
	syntax = []string{
		"HTTP", "GET /", "POST /", "PUT /", "PATCH /", "DELETE /", `"status`, `"error`, `"code"`, `"message"`, "Error:", "ERROR",
	}
	// nameParts are common in identifiers, though short or hard to pronounce.
	nameParts = english.Set(`id at by to is of on ms http`)
	// units make a number a measurement.
	units = english.SetOf(stem, `ms s sec second millisecond min minute hour day week month kb mb gb kib mib byte char character item row
		record result entry request call line page token cent usd eur gbp percent kg kilo gram lb pound oz ounce cm km mile
		px pixel digit`)
	// numerals are numbers as prose spells them.
	numerals = english.Set(`two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty hundred`)
	// pairs mean something other than their second word alone. An idiom states nothing.
	pairs = map[[2]string]factKind{
		{"timed", "out"}: factSymptom, {"times", "out"}: factSymptom, {"timing", "out"}: factSymptom,
		{"not", "found"}: factSymptom, {"not", "allowed"}: factSymptom, {"no", "effect"}: factSymptom,
		{"no", "results"}: factSymptom, {"returns", "nothing"}: factSymptom, {"never", "gets"}: factSymptom,
		{"does", "nothing"}: factSymptom, {"no", "difference"}: factSymptom, {"off", "by"}: factSymptom,
		{"treated", "as"}: factSymptom, {"counted", "as"}: factSymptom, {"counts", "as"}: factSymptom,
		{"seen", "as"}: factSymptom, {"turns", "into"}: factSymptom, {"turned", "into"}: factSymptom,
		{"too", "early"}: factSymptom, {"too", "late"}: factSymptom, {"too", "high"}: factSymptom, {"too", "low"}: factSymptom,
		{"ends", "up"}: factAction, {"end", "up"}: factAction, {"shows", "up"}: factAction, {"show", "up"}: factAction,
		{"asked", "for"}:    factContrast,
		{"server", "error"}: factAction, {"server", "failure"}: factAction, {"internal", "error"}: factAction,
		{"came", "back"}: factAction, {"comes", "back"}: factAction, {"come", "back"}: factAction,
		{"rather", "than"}: factContrast, {"the", "reference"}: factContrast,
		{"as", "expected"}: noFact, {"in", "order"}: noFact, {"i", "repeat"}: noFact, {"an", "update"}: noFact,
		{"to", "date"}: noFact, {"a", "key"}: noFact, {"wide", "range"}: noFact, {"great", "job"}: noFact,
		{"into", "account"}: noFact, {"for", "reading"}: noFact, {"please", "read"}: noFact, {"a", "total"}: noFact,
	}
	// generic words could stand in any complaint, or in text that only takes up room.
	generic = english.SetOf(stem, `about absolutely again all also always and annoying any anything api apis are asap awful bad badly been
		behavior behaviour being broke broken bug buggy but call can cannot completely correctly could critical data did
		didn does doesn doing don down during endpoint error every everything fail failure feedback feel fix for from function
		get getting going gone good got had happen has have help here how however important incorrect information into isn
		issue its just kind like look lot many maybe might misbehave more much need never not nothing notice now odd off
		only other our out please possible pretty probably problem properly quite really report request response result right
		same seem server service should some somehow something sometimes sort still strange stuff such system terrible test
		than thank that the their them then there these they thing think this those too tool totally tried trouble try
		unexpected urgent use useless user vague very was wasn way weird well went were what when where which while why
		will with won work would wrong you your an as i if in is it my no of on so we
		lorem ipsum dolor sit amet consectetur adipiscing elit blah bla foo bar baz qux asdf qwerty filler padding placeholder`)
	// vagueSurfaces name nothing in particular.
	vagueSurfaces = english.Set(`a all an any api apis app application backend broken cli docs documentation endpoint endpoints
		everything everywhere general it misc n/a na none null other platform product rest sdk server service site something
		stuff system tbd test the thing things this tool undefined unknown various web website whole your`)
)

// stem is the same for drop, drops, dropped and dropping. It takes a word in lower case.
func stem(word string) string {
	for _, suffix := range [...]string{"ies", "ied", "ing", "ed", "es", "s", "e", "y"} {
		if rest, ok := strings.CutSuffix(word, suffix); ok && len(rest) >= 3 {
			word = rest
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}
