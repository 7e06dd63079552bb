package triage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"earshot/internal/dedupe"
	"earshot/internal/domain"
	"earshot/internal/store"
)

// authErrorBytes is how much of each piece of evidence is searched.
const authErrorBytes = 2048

var (
	snakeCase   = regexp.MustCompile(`[a-z]+(?:_[a-z]+)+`)
	refusalWord = regexp.MustCompile(
		`expired|invalid|missing|revoked|denied|insufficient|mismatch|required|failed|unauth|forbidden|disabled|error`)
	credentialWord = regexp.MustCompile(`key|token|credential|authoriz|authenticat`)
	// credentialFaults are the ways in which agents say, with no error code, what was wrong with a credential.
	credentialFaults = []*regexp.Regexp{
		regexp.MustCompile(`expired|revoked`),
		regexp.MustCompile(`missing|required|\b(no|without)( an?| any)? (api.?)?(key|token|credential|auth)`),
		regexp.MustCompile(`invalid|incorrect|not valid`),
	}
)

// authErrorOf names a refused credential's error whatever the operation: by its code, or else by what was wrong with
// the credential. It is empty for a report that tells of something more particular. The name is a hash, since it
// outlives an erased report.
func authErrorOf(sub domain.Submission, status int, vague bool) string {
	text := sub.Title + "\n" + sub.Summary
	if sub.Tool != nil {
		text = sub.Tool.Actual
	}
	for _, evidence := range sub.Evidence {
		text += "\n" + evidence.Content[:min(len(evidence.Content), authErrorBytes)]
	}
	text = strings.ToLower(text)
	cause := cmp.Or(errorCode(text, strings.ToLower(sub.Surface)), credentialFault(text))
	if cause == "" && !vague {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendln(nil, cmp.Or(status, http.StatusUnauthorized), cause))
	return fmt.Sprintf("%x", sum[:8])
}

func errorCode(text, surface string) string {
	for _, name := range snakeCase.FindAllString(text, -1) {
		if refusalWord.MatchString(name) && !strings.HasPrefix(name, "error_") && !strings.Contains(surface, name) {
			return name
		}
	}
	return ""
}

func credentialFault(text string) string {
	for _, fault := range credentialFaults {
		if fault.MatchString(text) && credentialWord.MatchString(text) {
			return fault.String()
		}
	}
	return ""
}

// findAuthError joins a refused credential to the open problem that has the same error on any operation.
func findAuthError(ctx context.Context, q *store.Queries, it *item, found *dedupe.Match) error {
	id, err := q.ProblemOfAuthError(ctx, it.pool.Origin, it.authError, it.pool.Workspace)
	if store.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("look for the same authentication error: %w", err)
	}
	found.ProblemID, found.Novel = id, true
	found.Reason = "The same authentication error, which does not depend on the operation."
	return nil
}
