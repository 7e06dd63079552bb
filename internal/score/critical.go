package score

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"earshot/internal/domain"
)

// Criticality says whether the agent got nothing usable or met with harm, and on whose word, with the reason in
// Earshot's own words. The reason of a report that is not critical is empty unless its claim was overruled.
func Criticality(sub domain.Submission, gw *domain.GatewayRecord) (domain.Criticality, string) {
	if failure := recordedFailure(gw); failure != "" {
		switch {
		case gw.Unverified:
			return domain.CriticalClaimed, "an unverified record shows " + failure
		case gw.NoCredential && domain.IsAuthStatus(gw.Status()):
			return domain.CriticalClaimed, "a call with no credential got " + failure
		}
		return domain.CriticalVerified, gw.Recorder() + " recorded " + failure
	}
	// The gateway sees that a call succeeded, but not what it did. So its record overrules a failure, never harm.
	harm, failure := claims(sub)
	if harm != "" {
		return domain.CriticalClaimed, "the agent reports " + harm
	}
	severe := sub.Severity == domain.SeverityCritical
	switch {
	case failure == "" && !severe:
		return domain.NotCritical, ""
	case failure != "" && succeeded(gw):
		return domain.NotCritical, "claim overruled: the call is recorded as a success"
	case failure != "" && gw.Status() < http.StatusBadRequest:
		return domain.CriticalClaimed, "the agent reports " + failure
	case severe:
		return domain.CriticalClaimed, "the agent rates it critical"
	}
	return domain.NotCritical, "claim overruled: the call is recorded as HTTP " + strconv.Itoa(gw.Status())
}

// Verifies reports whether a record makes the report that carries it critical.
func Verifies(gw *domain.GatewayRecord) bool { return recordedFailure(gw) != "" }

// isAuthFailure reports whether a refused credential is all that a critical report is about.
func isAuthFailure(sub domain.Submission, gw *domain.GatewayRecord) bool {
	harm, failure := claims(sub)
	return strings.HasPrefix(cmp.Or(recordedFailure(gw), harm, failure), anAuthFailure)
}

const (
	aTimeout      = "a timeout"
	anAuthFailure = "an authentication failure"
	aServerError  = "a server error"
	noConnection  = "no connection to the API"
)

// recordedFailure names what the record shows, if that left the agent with nothing usable.
func recordedFailure(gw *domain.GatewayRecord) string {
	switch {
	case gw == nil:
		return ""
	case gw.Outcome == domain.OutcomeTimeout:
		return aTimeout
	case gw.Outcome == domain.OutcomeUnreachable:
		return noConnection
	}
	return statusFailure(gw.Status())
}

// succeeded counts a result of the wrong shape as a success: it is a defect, but the agent got an answer.
func succeeded(gw *domain.GatewayRecord) bool {
	return gw != nil && (gw.Outcome == domain.OutcomeOK || gw.Outcome == domain.OutcomeWrongShape)
}

// statusFailure names a status that leaves an agent with nothing usable. It returns "" for any other.
func statusFailure(status int) string {
	if statusMeaning(status) == "" {
		return ""
	}
	return statusMeaning(status) + " (HTTP " + strconv.Itoa(status) + ")"
}

func statusMeaning(status int) string {
	switch {
	case domain.IsAuthStatus(status):
		return anAuthFailure
	case status == http.StatusRequestTimeout:
		return aTimeout
	case status >= http.StatusInternalServerError:
		return aServerError
	}
	return ""
}
