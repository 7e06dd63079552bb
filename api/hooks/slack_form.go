package hooks

import (
	"crypto/hmac"
	"fmt"
	"strings"

	"earshot/integrations/slack"
	"earshot/internal/operator/refusal"
)

// formToken ties a form to the message, the version and the person that it was opened for. A submission names none itself.
func (h *Slack) formToken(message slack.Posted, version, userID string) string {
	shown := message.Channel + " " + message.TS + " " + version
	return fmt.Sprintf("%s %x", shown, h.db.Sign("slack form", []byte(shown+" "+userID)))
}

func (h *Slack) readFormToken(formToken, userID string) (message slack.Posted, version string, err error) {
	if parts := strings.Split(formToken, " "); len(parts) == 4 {
		message, version = slack.Posted{Channel: parts[0], TS: parts[1]}, parts[2]
		if hmac.Equal([]byte(formToken), []byte(h.formToken(message, version, userID))) {
			return message, version, nil
		}
	}
	return slack.Posted{}, "", refusal.Invalid(
		"this form is not one that Earshot opened for you: close it and click Request evidence again")
}
