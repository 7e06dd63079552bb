package slackhook

import (
	"crypto/hmac"
	"fmt"
	"strings"

	"earshot/integrations/slack"
	"earshot/internal/operator/refusal"
)

// ticket ties a form to the message and the person that it was opened for. A submission names no message itself.
func (h *Handler) ticket(message slack.Posted, userID string) string {
	place := message.Channel + " " + message.TS
	return fmt.Sprintf("%s %x", place, h.db.Sign("slack form", []byte(place+" "+userID)))
}

func (h *Handler) readTicket(ticket, userID string) (slack.Posted, error) {
	if parts := strings.Fields(ticket); len(parts) == 3 {
		message := slack.Posted{Channel: parts[0], TS: parts[1]}
		if hmac.Equal([]byte(ticket), []byte(h.ticket(message, userID))) {
			return message, nil
		}
	}
	return slack.Posted{}, refusal.Invalid("this form is not one that Earshot opened for you: close it and click Request evidence again")
}
