package match

import (
	"strings"

	"earshot/internal/english"
)

// The vocabulary is general English and HTTP. It stands in for word statistics while a workspace has none.

// functionWords carry no meaning of their own.
var functionWords = english.Set(`a an the and or but nor so yet if then than that this these those there here it its is are was
	were be been being am do does did done doing have has had having will would shall should can could may might must
	i me my we us our you your he him his she her they them their who whom whose which what when whenever where while why how
	of in on at to for from by with into onto as about via per through up out off over any some each every such both either
	not no also just very too even still though although despite because since however instead rather whether etc e.g i.e
	itself myself own else other another now don doesn didn isn wasn aren weren won couldn wouldn hasn haven cannot
	all only one more most much many again back away down way like well please thanks`)

// complaintWords occur in reports about any fault, so swapping one for another changes nothing.
var complaintWords = english.SetOf(stem, `api endpoint request response respond call return get got give gave given send sent receive
	error err fail failure broken break crash bug problem wrong incorrect unexpected expect actual actually work succeed
	success successful successfully fine ok try tried attempt use using make made go goes went come came take took say said
	tell told ask see saw seen seem look appear show happen occur cause need want keep kept put set pass run ran throw
	thrown threw reject refuse accept allow permit invalid valid bad doc docs documentation spec according describe
	http https json curl server internal post patch info warn warning debug parameter param field always never already
	anything nothing something thing able unable hit same correct correctly normal normally properly exactly simply
	currently consistently reproduce observe help find found know turn leave left supply provide contain yield trigger`)

// plainWords are as frequent as complaints, but a field may be called by one.
var plainWords = english.SetOf(stem, `user client agent time start end message detail code value result step reference document
	include create new first second`)

// commonWords are frequent in reports or in any story, but can be the very thing that is wrong.
var commonWords = english.SetOf(stem, `status type name id data body object list number string text key header tool mcp job test
	script log before after without two three later minute day update change add read write item record check state
	people person someone somebody anyone nobody everyone everything everybody owner staff team colleague customer business
	company manager office morning afternoon evening night tonight today yesterday tomorrow week month year hour daily
	nightly weekly ago soon early earlier next last previous few several half whole four five six seven eight nine ten
	good great little small long short high low real really quite almost enough simple plain clear sure likely probably
	perhaps maybe apparently straight different similar identical ordinary usual usually
	think thought believe feel felt hope wonder notice realise decide choose chose pick wait stay stop begin began finish
	continue bring brought hold held let mean meant follow move open close enter hand place point part case kind side lot
	worry explain mention promise suggest insist claim complain under above below between during until against around
	across inside within along once ever otherwise therefore meanwhile
	true false null none workaround retry trace output input print line row`)

// synonyms maps the usual ways to name a symptom to one of them.
var synonyms = synonymTable(
	"timeout hang hung stall",
	"duplicate twice double dupe repeat",
	"ignore disregard",
	"missing absent omit lack",
	"empty blank",
	"delete remove erase wipe",
	"truncate chop cut clip",
	"slow sluggish latency",
	"stale outdated",
	"require mandatory demand",
	"unauthorized unauthorised unauthenticated",
	"forbidden deny denied",
	"character char",
	"page paginate pagination paging",
	"limit maximum max cap",
	"reverse backwards invert opposite swap",
	"timezone tz",
	"throttle ratelimit",
	"large big huge oversize",
	"disappear vanish lost lose drop discard strip",
	"lowercase uppercase capital capitalize capitalise",
	"expire expiry expiration lapse",
	"save store persist",
	"deactivate disable inactive",
	"hide hidden invisible",
	"notify notification",
	"verify verification",
	"decimal fraction fractional float",
)

func synonymTable(groups ...string) map[string]string {
	table := map[string]string{}
	for _, group := range groups {
		words := strings.Fields(group)
		for _, word := range words {
			table[stem(word)] = stem(words[0])
		}
	}
	return table
}

// suffixes are tried in order. Each may be cut only if it leaves that many letters.
var suffixes = []struct {
	text string
	keep int
}{
	{"ization", 4}, {"isation", 4}, {"izing", 4}, {"ized", 4}, {"ize", 4}, {"ising", 5}, {"ised", 5}, {"ise", 5},
	{"ation", 5}, {"ating", 5}, {"ated", 5}, {"ate", 5}, {"ion", 5}, {"ment", 5}, {"able", 4}, {"ally", 6}, {"ly", 4},
	{"ing", 3}, {"ied", 2}, {"ed", 3}, {"al", 5}, {"y", 2},
}

// stem cuts a lower-case word down to what its inflections share.
func stem(word string) string {
	if len(word) <= 2 {
		return word
	}
	switch {
	case strings.HasSuffix(word, "ies") && len(word) > 4:
		word = word[:len(word)-3] + "y"
	case word[len(word)-1] == 's' && !strings.ContainsRune("su", rune(word[len(word)-2])):
		word = word[:len(word)-1]
	}
	for _, suffix := range suffixes {
		if len(word)-len(suffix.text) >= suffix.keep && strings.HasSuffix(word, suffix.text) {
			word = word[:len(word)-len(suffix.text)]
			break
		}
	}
	if last := len(word) - 1; last > 2 && (word[last] == 'e' || word[last] == word[last-1]) {
		return word[:last]
	}
	return word
}

// meaning returns the form under which a lower-case word is compared, and how much it can tell.
func meaning(word string) (string, kind) {
	if functionWords[word] {
		return word, kindNone
	}
	root := stem(word)
	switch {
	case complaintWords[root]:
		return root, kindComplaint
	case plainWords[root]:
		return root, kindPlain
	case commonWords[root] || len(word) == 1:
		return root, kindCommon
	case synonyms[root] != "":
		return synonyms[root], kindWord
	}
	return root, kindWord
}
