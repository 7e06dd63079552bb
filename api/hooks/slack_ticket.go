package hooks

import (
	"crypto/hmac"
	"fmt"
	"strings"

	"earshot/integrations/slack"
	"earshot/internal/operator/refusal"
)

// ticket ties a form to the message, the version and the person that it was opened for. A submission names none itself.
func (h *Slack) ticket(message slack.Posted, version, userID string) string {
	shown := message.Channel + " " + message.TS + " " + version
	return fmt.Sprintf("%s %x", shown, h.db.Sign("slack form", []byte(shown+" "+userID)))
}

func (h *Slack) readTicket(ticket, userID string) (message slack.Posted, version string, err error) {
	if parts := strings.Split(ticket, " "); len(parts) == 4 {
		message, version = slack.Posted{Channel: parts[0], TS: parts[1]}, parts[2]
		if hmac.Equal([]byte(ticket), []byte(h.ticket(message, version, userID))) {
			return message, version, nil
		}
	}
	return slack.Posted{}, "", refusal.Invalid(
		"this form is not one that Earshot opened for you: close it and click Request evidence again")
}
