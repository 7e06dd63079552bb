package match

import "earshot/internal/english"

// These lists tell a report that says only that something failed from one that says what.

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

// plainWords are as frequent as complaints, but a field may be called by one. Some only spell out a status,
// or a server's apology.
var plainWords = english.SetOf(stem, `user client agent time start end message detail code value result step reference document
	include create new first second type data id forbidden denied unauthorized unauthorised unauthenticated conflict
	retry later contact support service unavailable temporarily unhandled exception sorry`)

// denials negate the two words after them. The t is that of "isn't".
var denials = english.Set("not no never t without cannot nothing")

// classify returns the form under which a word in lower case is compared, and how much it can tell.
func classify(word string) (root string, k kind) {
	if functionWords[word] {
		return word, kindNone
	}
	root = stem(word)
	switch {
	case complaintWords[root]:
		return root, kindComplaint
	case plainWords[root]:
		return root, kindPlain
	}
	return root, kindWord
}

func rootOf(word string) string {
	root, _ := classify(word)
	return root
}

// shortEnglish are the shortest function words that other languages seldom have.
var shortEnglish = english.Set("of to is it be by if at")
