// Package hooks receives what Slack and GitHub send to Earshot.
package hooks

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/integrations/slack"
	"earshot/internal/config"
	"earshot/internal/operator/command"
	"earshot/internal/store"
)

const (
	// A payload holds the clicked message, form-encoded.
	maxBody = 512 << 10
	// answerWait leaves a second of Slack's three for the network. Work that takes longer goes on after the answer.
	answerWait  = 2 * time.Second
	workTimeout = 20 * time.Second
)

// Slack turns clicks into commands, whether they come by signed callback or by Socket Mode.
type Slack struct {
	db       *store.DB
	commands *command.Service
	client   *slack.Client
	env      config.SlackEnv

	// working is held for reading by each interaction, so that Run can wait for them all.
	working sync.RWMutex
}

// RegisterSlack serves POST /hooks/slack. The client is nil when Slack is not set up. The caller runs the handler.
func RegisterSlack(e *echo.Echo, db *store.DB, commands *command.Service, client *slack.Client, env config.SlackEnv) *Slack {
	h := &Slack{db: db, commands: commands, client: client, env: env}
	e.POST("/hooks/slack", h.callback)
	return h
}

// Run listens by Socket Mode if there is an app token. When the context ends, it waits for the work under way.
func (h *Slack) Run(ctx context.Context) {
	if h.client != nil && h.env.AppToken != "" {
		h.client.Listen(ctx, string(h.env.AppToken), func(ctx context.Context, payload []byte) *slack.Reply {
			reply, err := h.handle(ctx, payload)
			if err != nil {
				slog.Warn("Slack sent an unreadable interaction")
			}
			return reply
		})
	}
	<-ctx.Done()
	h.working.Lock()
	defer h.working.Unlock()
}

func (h *Slack) callback(c echo.Context) error {
	if h.client == nil || h.env.SigningSecret == "" {
		return httpx.Unauthorized("Slack's callbacks are refused until EARSHOT_SLACK_SIGNING_SECRET and EARSHOT_SLACK_BOT_TOKEN are set.")
	}
	body, err := httpx.ReadBody(c, maxBody)
	if err != nil {
		return err
	}
	if slack.Verify(c.Request().Header, body, string(h.env.SigningSecret)) != nil {
		return httpx.Unauthorized("The signature is missing, wrong or more than 5 minutes old.")
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return httpx.InvalidJSON("The body must be a form with JSON in payload.")
	}
	reply, err := h.handle(c.Request().Context(), []byte(form.Get("payload")))
	switch {
	case err != nil:
		return httpx.InvalidJSON("The payload is not a Slack interaction.")
	case reply != nil:
		return c.JSON(http.StatusOK, reply)
	}
	return c.NoContent(http.StatusOK)
}

// handle returns in time for Slack, whether or not the work is done. Its only error is an unreadable payload.
func (h *Slack) handle(ctx context.Context, payload []byte) (*slack.Reply, error) {
	in, err := slack.ParseInteraction(payload)
	if err != nil {
		return nil, err
	}
	replies, answered := make(chan *slack.Reply), make(chan struct{})
	defer close(answered)
	h.working.RLock()
	go func() {
		defer h.working.RUnlock()
		// Slack never sends an acknowledged click again, so the work must outlive the request.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), workTimeout)
		defer cancel()
		h.serve(ctx, request{Interaction: in, payload: payload}, func(reply *slack.Reply) bool {
			select {
			case replies <- reply:
				return true
			case <-answered:
				return false
			}
		})
	}()
	select {
	case reply := <-replies:
		return reply, nil
	case <-time.After(answerWait):
		return nil, nil
	}
}
