package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// idiomReach is how far on either side of its keyword an idiom is read.
const idiomReach = 160

// idiom is a way of writing a secret that only its place gives away. Each group of the pattern is a secret, and its
// name is its kind, if it is no password.
type idiom struct {
	keyword string
	pattern func() *regexp.Regexp
}

// newIdioms gives a pattern once for each of its keywords. It is compiled when one of them first occurs.
func newIdioms(keywords, pattern string) (list []idiom) {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	for keyword := range strings.SplitSeq(keywords, "|") {
		list = append(list, idiom{keyword, compile})
	}
	return list
}

const (
	options  = `[^\n|;]*? `
	argument = `(?:'(\w[^'\n]*)'|"(\w[^"\n]*)"|['"]?([^\s'"]+))`
)

// secretOption is the idiom of commands that take a secret after a letter that means something else to others.
// A * stands for the rest of a command's name.
func secretOption(commands, option string) []idiom {
	pattern := `\b(?:` + strings.ReplaceAll(commands, "*", "[a-z]+") + `)\b` + options + option + argument
	return newIdioms(strings.ReplaceAll(commands, "*", ""), pattern)
}

var idioms = indexIdioms(
	newIdioms("mysql|mariadb", `(?:mysql|mariadb)(?:-?dump|-?admin)?(?: -[^\n|;]*?)? -p`+argument),
	newIdioms("sshpass", `sshpass -p ?`+argument),
	newIdioms("7z |7za |rar ", `\b(?:7za?|rar|unrar) [aelxt] (?:`+options+`)?-h?p`+argument),
	secretOption("docker login|podman login|registry login|az login|oc login|cf login", "-p "),
	secretOption("mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|cqlsh|beeline", "-p "),
	secretOption("sqlcmd|bcp|isql|ipmitool|mosquitto_*|zip|unzip|ssh-keygen", "-P "), //nolint:misspell // A broker.
	secretOption("redis-cli|valkey-cli", "-a "),
	secretOption("ldap*|add-generic-password", "-w "),
	secretOption("openssl enc|openssl aes", "-[kK] "),
	secretOption("ssh-keygen", "-N "),
	secretOption("snmp*", "-A "),
	secretOption("snmp*", "-X "),
	newIdioms(" -P | -p ", ` -[uU] \S+ (?:`+options+`)?-[pP] ['"]?([A-Za-z][^\s'"/:.]{5,}\d)(?:[\s'"]|$)`),
	newIdioms(" / ", `@[\w.-]+\.[a-z]+ / ([A-Za-z][^\s'",]{4,}\d[^\s'",.]*)`),
	newIdioms("curl|http -", `(?:curl`+options+`-[sSfLkiv]*u ?|http (?:-\S+ )*(?:-a|--auth)[ =])[\w.@]+:([^\s'"]+)`),
	newIdioms("IDENTIFIED|identified ", `(?i)(?:user|grant) [^\n;]* identified (?:with \w+ )?by ['"]([^'"]+)`),
	newIdioms("to verify|to sign in|to log in", `(?i)(?:use|enter) (\d{3} ?\d{3}) to `),
	newIdioms(".login(|Credential(|Credentials(|Credentials = new(|auth=(|auth(|Auth(|basic(|Fi.begin(|pw_set(",
		`(?:login|Credentials?(?: = new)?|auth=?|Auth|basic|begin|pw_set)\(\s*['"][^'"]*['"],\s*['"]([^'"]+)['"]\s*\)`),
	newIdioms("PDO|mysqli|getConnection(", `(?:PDO|mysqli|getConnection)[\w>-]*\([^,()]+,[^,()]+,\s*['"]([^'"]+)`),
	newIdioms("jwt.", `jwt\.(?:sign|verify|encode|decode)\([^,()]+,\s*['"]([^'"]+)`),
	newIdioms("routing_key|routingKey|ROUTING_KEY", `(?i)routing_?key[\\'"]*\s*[:=]\s*[\\'"]*(?P<api_key>[0-9a-z]{32})\b`),
	newIdioms("Wallet(", `Wallet\(['"](?P<private_key>(?:0x)?[\da-fA-F]{64})['"]`),
	newIdioms(" login ", ` login (?P<secret>[0-9a-f]{40})\b`),
	newIdioms(":5432:", `:5432:[\w*]+:\w+:(\S+)`),
	newIdioms("phrase|mnemonic",
		`(?i:(?:pass|seed |recovery )phrase|mnemonic),?(?: which)?(?: is| was)? ["“']((?:[a-z]+ ){3,}[a-z]+)["”']`),
	newIdioms("ecovery codes|ackup codes", `codes[a-z ]{0,30}:\s((?:\s*[a-z]*\d[a-z\d]*-[a-z\d]{4,})+)\b`),
	newIdioms("ecovery key", `key\W{1,4}(\d{6}(?:-\d{6}){7})`),
	newIdioms("CVV|CVC|cvv|cvc", `(?i)\bcv[vc]2? (\d{3,4})\b`),
	newIdioms("AUTH PLAIN", `AUTH PLAIN ([\w+/]{12,}=*)`),
	newIdioms("sqlplus|jdbc:oracle:", `(?:sqlplus |jdbc:oracle:\w+:)\w+/([^\s@]+)@`),
	newIdioms("ConvertTo-", `SecureString (?:-String )?['"]([^'"]+)`),
	newIdioms("Mr.|Mr |Mrs|Ms.|Ms |Dr.|Prof.|Frau |Herr|Mme |Sr. |Sra. ",
		`\b(?:Mrs?|Ms|Dr|Prof|Frau|Herrn?|Mme|Sra?)\.? (?P<name>\p{Lu}\p{Ll}[\pL'’-]+(?: \p{Lu}\p{Ll}[\pL'’-]+)?)`),
	newIdioms(" MR| MS", `\b(?P<name>[A-Z]{2,}/[A-Z ]+ M(?:RS?|S))\b`),
	newIdioms("?= <", `(?P<name>=\?[\w-]+\?\w\?[^?\n]+\?=) <`),
	newIdioms("[at]|(at)", `(?P<email>[\w.+-]+ ?[\[(]at[\])] ?[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+)`),
	newIdioms("snmp|SNMP", `(?i)snmp[^\n]*?(?:community['"]?[:= ] ?| -c )['"]?([^\s'"]*[\d_-][^\s'"]*)`),
	newIdioms("PID", `\bPID\|(?:[^|\n]*\|){4}(?P<name>[^|\n]*)\|[^|\n]*\|(?P<birth_date>\d{8})`),
	newIdioms("N1*|N3*|NM1*|DMG*", `\b(?:N1\*[SB]T\*(?P<name>\pL+ [\pL'-]+)[~*]|N3\*(?P<address>\d[^~*\n]* \pL+)|`+
		`NM1\*\w\w\*1\*(?P<name>[\pL '-]+\*[\pL '-]*)|DMG\*D8\*(?P<birth_date>\d{8}))`),
	newIdioms(") PN |0030) DA ", `\) PN \[(?P<name>[^\]\n]+)|0010,0030\) DA \[(?P<birth_date>\d{8})`),
	newIdioms("Flat |Apt|Apartment |Unit |Suite |O Box|O. Box",
		`\b(?P<address>`+unit+`, \d+\w? [\pL ]+ `+streetWords+`|P\.? ?O\.? Box \d+)`),
	newIdioms("丁目|号|號|番地", `(?P<address>\p{Han}{2,}(?:[路街道巷]\p{Han}{0,2}\d+[号號]|\d+丁目)(?:[\d-]+[\p{Han}]{0,2})*)`),
	newIdioms("<<<", `(?P<national_id>\b[A-Z][A-Z\d<]{26,42}<[\d<]{1,2})`),
	newIdioms("@tcp(", `\w:([^\s:"']+)@tcp\(`),
)

// indexIdioms finds idioms by the first three bytes of their keyword.
func indexIdioms(lists ...[]idiom) *index[idiom] {
	var x index[idiom]
	for _, i := range slices.Concat(lists...) {
		x.add(trigram(i.keyword[0], i.keyword[1], i.keyword[2]), i)
	}
	return &x
}

func (s *scan) findIdioms() {
	text, covered, slots, key := s.text, map[*idiom]int{}, &idioms.slots, 0
	for last, c := range []byte(text) {
		if key = key<<5 | int(c&31); slots[key&(len(slots)-1)] == 0 || last < 2 {
			continue
		}
		for list, i := idioms.get(key&(len(slots)-1)), 0; i < len(list); i++ {
			idiom, at := &list[i], last-2
			// One reading serves every keyword within reach, so that repeating one costs no more.
			if strings.HasPrefix(text[at:], idiom.keyword) && at >= covered[idiom] {
				covered[idiom] = at + idiomReach
				s.markIdiom(idiom.pattern(), max(at-idiomReach, 0), min(at+2*idiomReach, len(text)))
			}
		}
	}
}

func (s *scan) markIdiom(pattern *regexp.Regexp, from, to int) {
	for _, match := range pattern.FindAllStringSubmatchIndex(s.text[from:to], -1) {
		for group, name := range pattern.SubexpNames()[1:] {
			start, end := from+match[2*group+2], from+match[2*group+3]
			if end == to {
				end = gap.find(s.text, end)
			}
			if start < end && !isStandIn(s.text[start:end]) {
				s.mark(start, end, cmp.Or(kind(name), kindPassword))
			}
		}
	}
}
