package blob

// Stored blobs cannot be read without this exact dictionary. To improve it, add another with a new id.
const (
	dictionaryID = 1
	dictionary   = stateParts + eventParts + verdictParts
)

// The bytes around values in Temporal's protocol buffers.
const (
	plainJSON = "\n\x16\n\bencoding\x12\njson/plain"
	keyword   = "\n\x0f\n\x04type\x12\aKeyword"

	stateParts = "\x12(report/fb_" + "\x04J\aearshotR\x06ReportZ\x00b\x00j\x02\b\n\x88\x01" + "\x90\x01\x04\x98\x01\x03\xa2\x01\f\b" +
		"\xca\x01\x00\xd0\x01\x01\xda\x01\x00\xe2\x01\x00\xf2\x01\f\b" + "\xfa\x01\temptyUuid\x98\x02\x01\x9a\x03" +
		"\xca\x03\v\b\x80\x92\xb8\xc3\x98\xfe\xff\xff\xff\x01\xd0\x03" + "\xe2\x05\x02\x10\x02\xea\x05\x02\x10\x02\xfa\x05\x04\n\x02\x10\x01\x9a\x06$" +
		"\n\bBuildIds\x12P" + plainJSON + "\n\x13\n\x04type\x12\vKeywordList" + plainJSON + "\x12![\"unversioned\",\"unversioned:" +
		"\xa2\x037\n\x06Bool03\x12-" + plainJSON + "\n\f\n\x04type\x12\x04Bool\x12\x05false" +
		"\xa2\x03]\n\tKeyword01\x12P" + plainJSON + keyword + "\x12%\"rcpt_" +
		"\xa2\x03O\n\tKeyword02\x12B" + plainJSON + keyword + "\x12\x17\"prb_" +
		"\xa2\x03A\n\tKeyword03\x124" + keyword + plainJSON + "\x12\t\"default\""

	eventParts = "\x9c\x03\n\b\n\x06Report*\v\n\aearshot\x10\x012F\nD" + plainJSON + "\x12*{\"id\":\"fb_" + "\"}:\x00B\x00J\x02\b\nr$" +
		"\x90\x01\x01\xaa\x01\x00\xba\x01\xa2\x01\nA\n\tKeyword0" + "\xca\x01\x00\xe2\x01(report/fb_" +
		"R\x13\n\v\n\aearshot\x10\x01\x12\x02\b\n\x18\x01\nK\b\x03\x12\f\b" + "\x12\x01\x03\x1a\vtemporal-go\"\x061.50.0j\x00\n" +
		"\xea\x12C\nA" + plainJSON + "\x12'\"How useful is it, and is it critical?\"\xca\x01" +
		"\xea\x124\n2" + plainJSON + "\x12\x18\"Is it a known problem?\"\xca\x01" +
		"\xea\x12*\n(" + plainJSON + "\x12\x0e\"Whose is it?\"\xca\x01" +
		"\xea\x12G\nE" + plainJSON + "\x12+\"Commit the verdicts, and tell the problem\"\xca\x01" +
		"\n\rLocalActivity\x12" + "\n\x06result\x12" +
		"\x12\x9b\x01\n\x04data\x12\x92\x01\n\x8f\x01" + plainJSON + "\x12u" + `{"ActivityID":"1","ActivityType":"ScoreReport","ReplayTime":"20` +
		"\x12\x9e\x01\n\x04data\x12\x95\x01\n\x92\x01" + plainJSON + "\x12x" + `{"ActivityID":"2","ActivityType":"FindDuplicates","ReplayTime":"20` +
		"\x12\x9c\x01\n\x04data\x12\x93\x01\n\x90\x01" + plainJSON + "\x12v" + `{"ActivityID":"3","ActivityType":"RouteByBlame","ReplayTime":"20` +
		"\x12\x9d\x01\n\x04data\x12\x94\x01\n\x91\x01" + plainJSON + "\x12w" + `{"ActivityID":"4","ActivityType":"UpdateReceipt","ReplayTime":"20` +
		`Z","Attempt":1,"Backoff":0}` + "\x18\x04\n"
)

// verdictParts is what activities and workflows most often return.
const verdictParts = `PostSlackAlert UpdateSlackAlert OpenGitHubIssue UpdateGitHubIssue {"outcome":"done","url":"https://` +
	`{"assessment":{"score":0.95,"parts":[{"name":"surface","earned":0.15,"max":0.15},` +
	`{"name":"observed","earned":0.25,"max":0.25},{"name":"expected","earned":0.05,"max":0.05},` +
	`{"name":"condition","earned":0.15,"max":0.15},{"name":"details","earned":0.15,"max":0.15},` +
	`{"name":"reproduction","earned":0.1,"max":0.1},{"name":"evidence","earned":0.15,"max":0.15}],"hints":[` +
	`"Give the steps or the request that reproduce it, and say how often in signal.reproducibility.",` +
	`"Say what you expected instead, and where that is documented."],"criticality":1,` +
	`"critical_reason":"the agent reports a server error (HTTP 500)"},"evidence":1,"new":true}` +
	`Same operation, same status 500, same error code, 12 telling words in common. ` +
	`Likeness 1.00 by meaning and words, where 0.85 is needed.` +
	`{"problem_id":"prb_","sure":true,"reason":"Same operation, status and wording, apart from ids and numbers.",` +
	`"similar":[{"problem_id":"prb_","score":0},{"problem_id":"prb_","score":1}],"repeat":true}` +
	`{"workspace":"default","route":{"reason":"No route matched. The defaults of workspace default apply.",` +
	`"channel":"C0","repo":"","alert":{"remind_after":14400000000000},"issue":{}}}` +
	`{"step":"done","status":"duplicate","workspace":"default","problem_id":"prb_","score":0.95,"critical":false,` +
	`"problem_workflow":"problem/prb_`
