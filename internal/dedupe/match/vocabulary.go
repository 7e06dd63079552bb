package match

import "earshot/internal/english"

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
const complaintWords = `api endpoint request response respond call return get got give gave given send sent receive
	error err fail failure broken break crash bug problem wrong incorrect unexpected expect actual actually work succeed
	success successful successfully fine ok try tried attempt use using make made go goes went come came take took say said
	tell told ask see saw seen seem look appear show happen occur cause need want keep kept put set pass run ran throw
	thrown threw reject refuse accept allow permit invalid valid bad doc docs documentation spec according describe
	http https json curl server internal post patch info warn warning debug parameter param field always never already
	anything nothing something thing able unable hit same correct correctly normal normally properly exactly simply
	currently consistently reproduce observe help find found know turn leave left supply provide contain yield trigger`

// plainWords are as frequent as complaints, but a field may be called by one. Some only spell out a status.
const plainWords = `user client agent time start end message detail code value result step reference document
	include create new first second type data id forbidden denied unauthorized unauthorised unauthenticated conflict`

// commonWords are frequent in reports or in any story, but can be the very thing that is wrong.
const commonWords = `status name body object list number string text key header tool mcp job test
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
	true false null none workaround retry trace output input print line row`

// synonyms maps the usual ways to name a symptom to one of them.
var synonyms = []string{
	"timeout hang hung stall freeze",
	"duplicate twice double dupe repeat",
	"ignore disregard",
	"missing absent omit lack",
	"empty blank",
	"delete remove erase wipe",
	"truncate chop cut clip",
	"slow sluggish latency",
	"stale outdated",
	"require mandatory demand",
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
}

// otherForms are the inflections and short forms that no rule gives.
var otherForms = map[string]string{
	"held": "hold", "paid": "pay", "written": "write", "wrote": "write", "overwritten": "overwrite",
	"overwrote": "overwrite", "bought": "buy", "sold": "sell", "built": "build", "chose": "choose", "chosen": "choose",
	"froze": "freeze", "frozen": "freeze", "hid": "hide", "shown": "show", "taken": "take", "thrown": "throw",
	"used": "use", "spent": "spend", "resent": "resend", "stuck": "stick", "withdrawn": "withdraw",
	"withdrew": "withdraw", "children": "child", "older": "old", "oldest": "old", "newer": "new", "newest": "new",
	"larger": "large", "largest": "large", "bigger": "big", "biggest": "big", "longer": "long", "longest": "long",
	"shorter": "short", "smaller": "small", "smallest": "small", "slower": "slow", "higher": "high", "lower": "low",
	"earlier": "early", "sooner": "soon", "faster": "fast", "sec": "second", "min": "minute", "hr": "hour",
	"auth": "authorization", "config": "configuration", "arg": "argument", "dir": "directory", "env": "environment",
	"len": "length", "hex": "hexadecimal",
}

// numerals let "fifteen minutes" meet "15 min".
var numerals = map[string]string{
	"zero": "0", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8",
	"nine": "9", "ten": "10", "eleven": "11", "twelve": "12", "fourteen": "14", "fifteen": "15", "sixteen": "16",
	"twenty": "20", "thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "seventy": "70", "eighty": "80",
	"ninety": "90", "hundred": "100", "thousand": "1000",
}

// denials negate the two words after them. The t is that of "isn't".
var denials = english.Set("not no never t without cannot nothing")
