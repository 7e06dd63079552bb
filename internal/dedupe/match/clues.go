package match

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"earshot/internal/apispec/surface"
	"earshot/internal/domain"
	"earshot/internal/english"
)

const (
	maxSettings = 24
	// Classes of status.
	classSuccess = 2
	classRefusal = 4
)

var (
	codeLabels  = english.Set("code error errorcode error_code error-code errno err reason error_type sqlstate")
	fieldLabels = english.Set("field param parameter property attribute argument column pointer loc")
	nameLeads   = english.Set("customer user client account named called on in from by")
	limitLeads  = english.Set(`above over beyond past below under than least most exceeds exceed exceeding exactly limit
		maximum max minimum version`)
	// messageLabels are the keys under which a payload explains itself. Under any other, a string is data.
	messageLabels = english.Set("message msg detail details error errors description error_description title reason type hint")
	// numberedName is a field or error code that would otherwise pass for an id: E1042, field_17, address_line_2.
	numberedName = regexp.MustCompile(`^(E\d{3,5}|(?i:(err|error|code|field|param|attr|col|column|prop)[a-z_]*[_-]?\d{1,6}([_.][a-z]+)*)|[a-z]{2,}(_[a-z]{2,})+_\d{1,2}|[a-z]{6,}(_[a-z]{3,})+\d)$`)
)

// roleOf says whether the words before a token announce it as an error code or a field.
func (r *reader) roleOf(tok token, lower string) kind {
	if len(tok.gap) > 6 || strings.ContainsAny(tok.gap, ".,;{\n") {
		return kindNone
	}
	assigned := strings.ContainsAny(tok.gap, ":=")
	switch {
	case codeLabels[r.last] || r.last == r.status || r.last == "type" && r.lastButOne == "error":
		if r.isCode(tok, lower, assigned) {
			return kindCode
		}
	case fieldLabels[r.last] && !isDigit(lower[0]):
		if assigned || strings.ContainsAny(tok.gap, "`'\"") || strings.Contains(lower, "_") {
			return kindField
		}
	case r.last == "for" && r.lastButOne == "value" && !surface.IsID(tok.text):
		return kindField
	}
	return kindNone
}

func (r *reader) isCode(tok token, lower string, assigned bool) bool {
	// A bare "code" can be a postal or discount code.
	certain := r.last != r.status && (r.last != "code" || assigned || r.lastButOne == "error")
	if number, err := strconv.Atoi(lower); err == nil {
		return certain && (number < 100 || number > 599) && len(lower) <= 6 && r.lastButOne != "exit" && (r.last != "error" || len(lower) > 3)
	}
	if strings.ContainsAny(lower, "0123456789") {
		return !isDigit(lower[0]) && (numberedName.MatchString(tok.text) ||
			certain && r.last != "error" && r.last != "err" && tok.text == strings.ToUpper(tok.text))
	}
	quoted := strings.HasSuffix(tok.gap, `"`) && strings.HasSuffix(r.last, "code")
	return certain && quoted || r.last != "error" && strings.Contains(lower, "_") || assigned && strings.Contains(lower, "_")
}

// noteSetting records mode=fast, "mode": "fast", fast:true, "mode set to fast" and "set mode to fast".
func (r *reader) noteSetting(tok token, lower string) {
	key := ""
	gap := strings.Trim(tok.gap, "\"'` ")
	switch {
	case gap == "=" || gap == ":" && (strings.ContainsAny(tok.gap, "\"'") || lower == "true" || lower == "false"):
		key = r.last
	case gap == "" && r.last == "to" && r.lastButOne == "set":
		key = r.lastButTwo
	case gap == "" && r.last == "to" && (r.lastButTwo == "set" || r.lastButTwo == "setting"):
		key = r.lastButOne
	}
	if key == "" || len(r.settings) == 2*maxSettings || strings.ContainsAny(lower, "0123456789@") || tok.text != lower ||
		codeLabels[key] || fieldLabels[key] || messageLabels[key] {
		return
	}
	var name strings.Builder
	for _, part := range parts(key) {
		name.WriteString(rootOf(part))
	}
	r.settings = append(r.settings, hash(name.String()), hash(lower))
}

// isLimit reports whether a number is the condition of a fault, as in "over 50 MB" or "page_size=500", and not an
// example of it. Of two texts that are otherwise the same, one with another limit tells of another fault.
func (r *reader) isLimit(tok token, lower string) bool {
	number := amount(lower)
	if r.section > inSummary || strings.Trim(number, "0123456789.") != "" || len(strings.TrimSpace(tok.gap)) > 1 {
		return false
	}
	if r.section != r.headline || limitLeads[r.last] {
		return limitLeads[r.last]
	}
	// A headline's round number is one that somebody chose. Any other is a key or a measurement.
	isRound := len(strings.Trim(number, "0.")) <= 2
	return isRound && (r.last == "after" || tok.gap == "=" && !strings.HasSuffix(r.last, "id"))
}

// symptoms are the ways to name a status without its number, by one word or two.
var symptoms = map[[2]string]uint32{
	{"server", "error"}: http.StatusInternalServerError, {"server", "failure"}: http.StatusInternalServerError,
	{"internal", "error"}: http.StatusInternalServerError, {"", "crashes"}: http.StatusInternalServerError,
	{"", "crash"}: http.StatusInternalServerError, {"", "crashed"}: http.StatusInternalServerError,
	{"times", "out"}: http.StatusGatewayTimeout, {"timed", "out"}: http.StatusGatewayTimeout,
	{"time", "out"}: http.StatusGatewayTimeout, {"timing", "out"}: http.StatusGatewayTimeout,
	{"", "timeout"}: http.StatusGatewayTimeout, {"bad", "gateway"}: http.StatusBadGateway,
	{"service", "unavailable"}: http.StatusServiceUnavailable, {"bad", "request"}: http.StatusBadRequest,
	{"", "unauthorized"}: http.StatusUnauthorized, {"", "unauthorised"}: http.StatusUnauthorized,
	{"", "unauthenticated"}: http.StatusUnauthorized, {"", "forbidden"}: http.StatusForbidden,
	{"permission", "error"}: http.StatusForbidden, {"permission", "denied"}: http.StatusForbidden,
	{"not", "found"}: http.StatusNotFound, {"", "conflict"}: http.StatusConflict,
	{"", "precondition"}: http.StatusPreconditionFailed, {"too", "large"}: http.StatusRequestEntityTooLarge,
	{"", "unprocessable"}: http.StatusUnprocessableEntity, {"rate", "limited"}: http.StatusTooManyRequests,
	{"", "throttled"}: http.StatusTooManyRequests,
	{"", "rejected"}:  classRefusal, {"", "refused"}: classRefusal, {"", "rejects"}: classRefusal, {"", "refuses"}: classRefusal,
	{"", "ignored"}: classSuccess, {"", "ignores"}: classSuccess, {"", "silently"}: classSuccess,
}

// toolSymptoms are what the categories of give_feedback say of the status.
var toolSymptoms = map[domain.ToolCategory]uint32{
	domain.ToolTimeout: http.StatusGatewayTimeout, domain.ToolWrongShape: classSuccess,
}

// noteSymptom reads a code such as internal_error as the two words that it is made of.
func (r *reader) noteSymptom(lower string) {
	if r.section > inSummary {
		return
	}
	before := r.last
	for word := range strings.SplitSeq(lower, "_") {
		r.imply(symptoms[[2]string{before, word}])
		r.imply(symptoms[[2]string{"", word}])
		before = word
	}
}

func (r *reader) imply(status uint32) {
	if status != 0 && !slices.Contains(r.implied, status) {
		r.implied = append(r.implied, status)
	}
}
