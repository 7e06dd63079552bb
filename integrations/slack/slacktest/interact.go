package slacktest

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Interaction is the payload of one click or submission. Delivering it twice is a replay.
type Interaction []byte

// Ack is the app's answer to an interaction.
type Ack struct {
	// Errors are shown in the modal, which then stays open. They are keyed by block id.
	Errors map[string]string `json:"errors"`
}

// SetRequestURL says where interactions go when no socket is open, such as http://127.0.0.1:8080/hooks/slack.
func (s *Server) SetRequestURL(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requestURL = address
}

// Click presses the button with that label as a user, and waits for the app to acknowledge it.
func (s *Server) Click(ctx context.Context, userID string, m Message, label string) error {
	click, err := s.NewClick(userID, m, label)
	if err == nil {
		_, err = s.Deliver(ctx, click)
	}
	return err
}

// Submit sends a modal as the user that it was opened for, with its text box and check boxes filled in.
func (s *Server) Submit(ctx context.Context, view View, typed string, ticked ...string) (Ack, error) {
	submission, err := s.NewSubmission(view, typed, ticked...)
	if err != nil {
		return Ack{}, err
	}
	return s.Deliver(ctx, submission)
}

// NewClick builds the interaction for a button of the message as given, which may be out of date.
func (s *Server) NewClick(userID string, m Message, label string) (Interaction, error) {
	i := slices.Index(m.Buttons(), label)
	if i < 0 {
		return nil, fmt.Errorf("no button %q among %q", label, m.Buttons())
	}
	button := buttons(m.blocks)[i]
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.interaction(userID, answer{
		"type":      "block_actions",
		"container": answer{"type": "message", "channel_id": m.Channel, "message_ts": m.TS},
		"channel":   answer{"id": m.Channel},
		"message":   m.describe(true),
		"actions": []answer{{
			"type": "button", "block_id": "actions", "action_id": button.ActionID, "value": button.Value, "action_ts": s.stamp(),
		}},
	})
}

// NewSubmission builds the interaction that Submit delivers.
func (s *Server) NewSubmission(view View, typed string, ticked ...string) (Interaction, error) {
	state, err := view.state(typed, ticked)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.interaction(view.User, answer{"type": "view_submission", "view": answer{
		"id": view.ID, "type": "modal", "callback_id": view.CallbackID, "private_metadata": view.PrivateMetadata, "state": state,
	}})
}

func (s *Server) interaction(userID string, payload answer) (Interaction, error) {
	id, user := rand.Text(), s.users[userID]
	s.triggers[id] = &trigger{user: userID, at: time.Now()}
	payload["trigger_id"] = id
	payload["team"] = answer{"id": TeamID}
	payload["user"] = answer{"id": userID, "username": user.Name, "team_id": cmp.Or(user.Team, TeamID)}
	return json.Marshal(payload)
}

// Deliver sends an interaction over the newest socket or, with none open, as a signed HTTP callback.
func (s *Server) Deliver(ctx context.Context, interaction Interaction) (Ack, error) {
	s.mu.Lock()
	sockets, address := slices.Clone(s.sockets), s.requestURL
	s.mu.Unlock()
	var (
		ack  Ack
		body []byte
		err  error
	)
	if len(sockets) > 0 {
		body, err = s.deliverOver(ctx, sockets[len(sockets)-1], interaction)
	} else {
		body, err = deliverTo(ctx, address, interaction)
	}
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, &ack)
	}
	return ack, err
}

// Callback returns the HTTP request that carries the interaction, signed with that secret at that time.
func (i Interaction) Callback(ctx context.Context, address, secret string, at time.Time) (*http.Request, error) {
	body, stamp := url.Values{"payload": {string(i)}}.Encode(), strconv.FormatInt(at.Unix(), 10)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("X-Slack-Request-Timestamp", stamp)
	request.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	return request, nil
}

func deliverTo(ctx context.Context, address string, interaction Interaction) ([]byte, error) {
	request, err := interaction.Callback(ctx, address, SigningSecret, time.Now())
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the callback was answered with HTTP %d", response.StatusCode)
	}
	return io.ReadAll(response.Body)
}
