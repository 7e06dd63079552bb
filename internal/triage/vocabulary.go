package triage

import "strings"

// The score counts only words from these lists and tokens of certain shapes, which is why length
// earns nothing. Words that fit any complaint (broken, error, fails, bad, work) are left out on purpose.
var (
	// symptoms say how something went wrong.
	symptoms = stemSet(`abort absent accepted ambiguous appended blank blocked capped charged choke clamped clipped collide
		conflict contradict converted corrupt crash cut deadlock demanded denied deprecated differ disagree disappear
		discarded doubled drift dropped duplicate empty escaped exceed excluded exit expired forbidden freeze frozen garbled
		hang hidden hung ignored incomplete inconsistent insecure invalid inverted lack lag leak loop lose lost malformed
		mangled match misleading mismatch missing negative null omit outdated overflow overlap overwrite overwritten overwrote
		panic redirect refused rejected removed renamed reordered repeat replaced reset reversed revert rounded shifted
		shortened silently skipped slow slower stale stall stopped strip stuck swapped throttled throw threw timeout truncated twice
		unauthorised unauthorized unavailable unchanged unclear undefined undocumented unrecognised unrecognized unsorted
		unsupported vanish wiped`)
	// actions say that something was seen, but not what.
	actions = wordSet(`actual claims return returns returned returning responds responded yields shows displays requires treats produces`)
	// contrasts set what happened against what should have.
	contrasts = wordSet(`expected expecting docs documented documentation spec specification instead although though despite
		whereas supposed meant promises advertised previously changelog readme`)
	// subjects are the parts and operations of an API that a report can point at.
	subjects = stemSet(`address amount archive argument array ascending assertion async attachment attribute auth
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
		yaml zip`)
	// syntax marks a program's own output.
	syntax = []string{
		"HTTP", "GET /", "POST /", "PUT /", "PATCH /", "DELETE /", `"status`, `"error`, `"code"`, `"message"`, "Error:", "ERROR",
	}
	// nameParts are common in identifiers, though short or hard to pronounce.
	nameParts = wordSet(`id at by to is of on ms http`)
	// units make a number a measurement.
	units = stemSet(`ms s sec second millisecond min minute hour day week month kb mb gb kib mib byte char character item row
		record result entry request call line page token cent usd eur gbp percent`)
	// pairs mean something other than their second word alone. An idiom means nothing.
	pairs = map[[2]string]factKind{
		{"timed", "out"}: factSymptom, {"times", "out"}: factSymptom, {"timing", "out"}: factSymptom,
		{"not", "found"}: factSymptom, {"not", "allowed"}: factSymptom, {"no", "effect"}: factSymptom,
		{"never", "arrives"}: factSymptom, {"never", "sent"}: factSymptom, {"never", "gets"}: factSymptom,
		{"server", "error"}: factAction, {"server", "failure"}: factAction, {"internal", "error"}: factAction,
		{"came", "back"}: factAction, {"comes", "back"}: factAction, {"come", "back"}: factAction,
		{"should", "return"}: factContrast, {"should", "accept"}: factContrast, {"should", "include"}: factContrast,
		{"rather", "than"}: factContrast, {"the", "reference"}: factContrast,
		{"as", "expected"}: idiom, {"in", "order"}: idiom, {"i", "repeat"}: idiom, {"an", "update"}: idiom,
		{"to", "date"}: idiom, {"a", "key"}: idiom, {"wide", "range"}: idiom, {"great", "job"}: idiom,
	}
	// vagueSurfaces name nothing in particular.
	vagueSurfaces = wordSet(`a all an any api apis app application backend broken cli docs documentation endpoint endpoints
		everything everywhere general it misc n/a na none null other platform product rest sdk server service site something
		stuff system tbd test the thing things this tool undefined unknown various web website whole your`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func stemSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[stem(word)] = true
	}
	return set
}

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
