package slack

import (
	"context"
	"log/slog"
	"sync"
	"time"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
)

const (
	fixAppToken = "set EARSHOT_SLACK_APP_TOKEN to an app-level token with the scope connections:write"
	// refusedWait is the pause after Slack refuses the token. Nothing else of Earshot depends on the socket, so that is not fatal.
	refusedWait = time.Minute
)

// Listen receives interactions by Socket Mode until the context ends, reconnecting as needed.
// Each is handled in its own goroutine, and acknowledged with the reply, which may be nil.
func (c *Client) Listen(ctx context.Context, appToken string, handle func(ctx context.Context, payload []byte) *Reply) {
	socket := socketmode.New(c.options.connect(slackapi.OptionAppLevelToken(appToken)))
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { stayConnected(ctx, socket) })
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-socket.Events:
			switch data := event.Data.(type) {
			case slackapi.InteractionCallback:
				running.Go(func() { acknowledge(ctx, socket, event.Request.EnvelopeID, handle(ctx, event.Request.Payload)) })
			case *socketmode.ConnectedEvent:
				slog.Info("connected to Slack by Socket Mode")
			case *slackapi.ConnectionErrorEvent:
				slog.Warn("cannot connect to Slack by Socket Mode", "cause", diagnose(data.ErrorObj).what, "attempt", data.Attempt)
			}
		}
	}
}

func stayConnected(ctx context.Context, socket *socketmode.Client) {
	for {
		err := socket.RunContext(ctx)
		if ctx.Err() != nil {
			return
		}
		slog.Error("Slack's buttons will not work: Socket Mode was refused", "cause", diagnose(err).what, "fix", fixAppToken)
		select {
		case <-time.After(refusedWait):
		case <-ctx.Done():
			return
		}
	}
}

func acknowledge(ctx context.Context, socket *socketmode.Client, envelopeID string, reply *Reply) {
	ack := socketmode.Response{EnvelopeID: envelopeID}
	if reply != nil {
		ack.Payload = reply
	}
	if err := socket.SendCtx(ctx, ack); err != nil && ctx.Err() == nil {
		slog.Warn("acknowledge a Slack interaction", "error", err)
	}
}
