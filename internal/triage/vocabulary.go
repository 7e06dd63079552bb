package triage

import "strings"

// The score counts only words from these lists and tokens of certain shapes, which is why length
// earns nothing. Words that fit any complaint (broken, error, fails, bad, work) are left out on purpose.
var (
	// symptoms say how something went wrong.
	symptoms = stemSet(`absent abort accepted appended blank blocked capped changed charged clamped cleared clipped collide
		conflict contradict converted corrupt crash cut deadlock denied deprecated differ disagree disappear discarded doubled
		drift dropped duplicate empty escaped exceed excluded exit expired forbidden freeze garbled hang hidden hung ignored
		incomplete inconsistent invalid inverted lack lag leak lose loses losing lost loop malformed mangled match misleading
		mismatch missing null omit omitted overflow overlap overwrite overwritten overwrote panic redirect refused rejected
		removed renamed reordered repeat replaced reset reversed revert rounded shifted shortened skipped slow slower stale
		stall stopped strip stuck swapped throttled throw threw timed timeout truncated twice unauthorized unavailable
		unchanged undefined undocumented unknown unrecognized unsorted unsupported vanish wiped outdated unclear ambiguous
		stays remains shows displays contains includes treats counts`)
	// actions say that something was seen, but not what.
	actions = stemSet(`return respond answer got gave give receive came take took cannot can't unable wrong incorrect
		require allow support produce send sent`)
	// contrasts set what happened against what should have.
	contrasts = wordSet(`expected expect expecting docs documented documentation spec specification reference instead although
		despite whereas supposed promised promises advertised previously rather changelog readme guide`)
	// subjects are the parts and operations of an API that a report can point at.
	subjects = stemSet(`address amount archive argument array assertion async attachment attribute auth authentication
		authorization backoff balance batch body boolean bucket build bulk byte cache callback cancel certificate character
		charset checkout checksum cli client column command comment config connection cookie cors create credential csv curl
		currency cursor database date decimal decode default delete delivery deploy description dns download email encode
		endpoint entry enum environment etag event example exception export field file filter flag folder format function
		graphql grpc header host html http id idempotency image import index install integer invoice item job json key label
		latency length limit link list locale log login member metadata method migration module name nested number oauth
		object offset option order owner package page pagination param parameter parse password path payload payment
		permission poll port price project property proxy query queue quota quote range rate record refresh refund region
		request resource response result retry role row schema scope sdk search secret server session signature size socket
		sort space ssl status stream string subscription sync table tag template timestamp timezone tls token tool total
		traceback transaction type unicode update upload uri url utc uuid validation value variable version webhook xml yaml zip`)
	// units make a number a measurement.
	units = stemSet(`ms s sec second millisecond min minute hour day week month kb mb gb kib mib byte char character item row
		record result entry request call time line page token cent usd eur gbp percent`)
	// vagueSurfaces name nothing in particular.
	vagueSurfaces = wordSet(`a all an any api apis app application backend endpoint endpoints everything everywhere general it
		misc n/a na none null other platform product rest server service site something stuff system tbd test the thing things
		this tool undefined unknown various web website whole your docs documentation cli sdk broken`)
	methods = wordSet(`GET HEAD POST PUT PATCH DELETE OPTIONS`)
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
