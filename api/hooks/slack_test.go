package hooks_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"earshot/api"
	"earshot/api/hooks"
	"earshot/integrations/slack"
	"earshot/integrations/slack/slacktest"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/command"
	"earshot/internal/operator/command/commandtest"
)

const (
	channel  = "C0ACME"
	oncall   = "U0ONCALL"
	patience = time.Minute
)

var (
	byCallback = config.SlackEnv{SigningSecret: slacktest.SigningSecret}
	bySocket   = config.SlackEnv{AppToken: slacktest.AppToken}
)

type fixture struct {
	*commandtest.Installation
	t       *testing.T
	slack   *slacktest.Server
	client  *slack.Client
	handler *hooks.Slack
	url     string
}

func setup(t *testing.T, env config.SlackEnv) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{Installation: commandtest.New(t), t: t, slack: slacktest.New(slacktest.Options{TriggerLifetime: patience})}
	t.Cleanup(f.slack.Close)
	f.slack.SetUser(slacktest.User{ID: oncall, Name: "oncall"})
	f.client = slack.New(slack.Options{Token: slacktest.BotToken, APIURL: f.slack.URL})
	e := api.New(f.DB.Pool.Ping)
	f.handler = hooks.RegisterSlack(e, f.DB, f.Commands, f.client, env)
	server := httptest.NewServer(e)
	f.url = server.URL + "/hooks/slack"
	f.slack.SetRequestURL(f.url)
	var running sync.WaitGroup
	running.Go(func() { f.handler.Run(t.Context()) })
	t.Cleanup(func() {
		server.Close()
		running.Wait()
		assert.Empty(t, f.slack.Violations())
	})
	if env.AppToken != "" {
		f.awaitSocket()
	}
	return f
}

func eachTransport(t *testing.T, test func(*testing.T, *fixture)) {
	for name, env := range map[string]config.SlackEnv{"callback": byCallback, "socket": bySocket} {
		t.Run(name, func(t *testing.T) { test(t, setup(t, env)) })
	}
}

func (f *fixture) awaitSocket() {
	require.Eventually(f.t, func() bool { return f.slack.Sockets() == 1 }, patience, 5*time.Millisecond)
}

// alert files a problem and posts its message, as the worker would.
func (f *fixture) alert(resource string) (problemID string, message slacktest.Message) {
	_, problemID = f.File(commandtest.Bug(resource))
	return problemID, f.post(domain.Card{ProblemID: problemID})
}

// settle waits for work that went on after its answer, as a shutdown does.
func (f *fixture) settle() {
	ended, cancel := context.WithCancel(f.t.Context())
	cancel()
	f.handler.Run(ended)
}

func (f *fixture) newClick(user string, message slacktest.Message, label string) slacktest.Interaction {
	click, err := f.slack.NewClick(user, message, label)
	require.NoError(f.t, err)
	return click
}

// deliver returns what the user was told of the interaction, in the form or in private.
func (f *fixture) deliver(user string, interaction slacktest.Interaction) (told string) {
	before := len(f.slack.Ephemerals(user))
	ack, err := f.slack.Deliver(f.t.Context(), interaction)
	require.NoError(f.t, err)
	f.settle()
	for _, whisper := range f.slack.Ephemerals(user)[before:] {
		told += whisper.Shown()
	}
	return told + ack.Errors["message"]
}

func (f *fixture) click(user string, message slacktest.Message, label string) (told string) {
	return f.deliver(user, f.newClick(user, message, label))
}

func (f *fixture) openForm(message slacktest.Message) slacktest.View {
	require.Empty(f.t, f.click(oncall, message, "Request evidence"))
	views := f.slack.Views(oncall)
	return views[len(views)-1]
}

func (f *fixture) submit(view slacktest.View, text string, types ...string) (told string) {
	submission, err := f.slack.NewSubmission(view, text, types...)
	require.NoError(f.t, err)
	return f.deliver(view.User, submission)
}

// actions counts the audit entries that Slack users caused.
func (f *fixture) actions() int {
	return f.Count(`SELECT count(*) FROM events WHERE actor LIKE '% (Slack)'`)
}

func TestAClickActsOnItsOwnProblemOnce(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture) {
		id, message := f.alert("orders")
		other, _ := f.alert("invoices")
		click := f.newClick(oncall, message, "Resolve")
		require.Empty(t, f.deliver(oncall, click))
		require.Equal(t, domain.StatusResolved, f.Problem(id).Status)
		require.Equal(t, domain.StatusOpen, f.Problem(other).Status)
		require.Equal(t, 1, f.Count(`SELECT count(*) FROM events WHERE actor = 'oncall (Slack)' AND problem_id = $1`, id))

		f.Run(command.Command{Action: command.Reopen, ID: id})
		require.Empty(t, f.deliver(oncall, click))
		require.Equal(t, domain.StatusOpen, f.Problem(id).Status)
	})
}

func TestARefusedClickStaysRefusedWhenReplayed(t *testing.T) {
	f := setup(t, byCallback)
	id, message := f.alert("orders")
	f.Run(command.Command{Action: command.Resolve, ID: id})
	click := f.newClick(oncall, message, "Snooze")
	require.Contains(t, f.deliver(oncall, click), "a resolved problem cannot be snoozed")
	f.Run(command.Command{Action: command.Reopen, ID: id})
	f.deliver(oncall, click)
	require.Zero(t, f.actions())
}

func TestTheFormAsksForEvidence(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture) {
		id, message := f.alert("orders")
		click := f.newClick(oncall, message, "Request evidence")
		require.Empty(t, f.deliver(oncall, click)+f.deliver(oncall, click))
		require.Len(t, f.slack.Views(oncall), 1)

		view := f.slack.Views(oncall)[0]
		require.Contains(t, f.submit(view, strings.Repeat("x", command.MaxText+1)), "at most 2000 characters")
		require.Empty(t, f.submit(view, "Send the request id", "http_summary", "log_excerpt"))
		require.Equal(t, 1, f.Count(`SELECT count(*) FROM problems WHERE id = $1 AND evidence_request @> $2`,
			id, `{"message": "Send the request id", "types": ["http_summary", "log_excerpt"]}`))
	})
}

func TestAFormWorksOnlyForItsMessageAndPerson(t *testing.T) {
	f := setup(t, byCallback)
	_, message := f.alert("orders")
	_, other := f.alert("invoices")
	f.slack.SetUser(slacktest.User{ID: "U0SECOND", Name: "second"})
	view := f.openForm(message)
	moved, borrowed, blank := view, view, view
	moved.PrivateMetadata = strings.Replace(view.PrivateMetadata, message.TS, other.TS, 1)
	borrowed.User, blank.PrivateMetadata = "U0SECOND", ""
	for _, changed := range []slacktest.View{moved, borrowed, blank} {
		require.Contains(t, f.submit(changed, "More, please"), "not one that Earshot opened for you")
	}
	f.slack.SetUser(slacktest.User{ID: oncall, Name: "oncall", Guest: true})
	require.Contains(t, f.submit(view, "More, please"), "you are a guest")
	require.Zero(t, f.actions())
}

func TestOnlyFullMembersAct(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture) {
		_, message := f.alert("orders")
		for says, user := range map[string]slacktest.User{
			"a guest":                   {ID: "U0GUEST", Guest: true},
			"a bot":                     {ID: "U0BOT", Bot: true},
			"from another organisation": {ID: "U0PARTNER", Team: "T0PARTNER"},
			"deactivated":               {ID: "U0LEFT", Deleted: true},
		} {
			f.slack.SetUser(user)
			for _, label := range message.Buttons() {
				require.Contains(t, f.click(user.ID, message, label), "you are "+says)
			}
			require.Empty(t, f.slack.Views(user.ID))
		}
		f.click("U0UNKNOWN", message, "Resolve")
		f.slack.Inject(slacktest.Fault{Method: slacktest.UserInfo, Status: 503})
		require.Contains(t, f.click(oncall, message, "Resolve"), "could not look the user up")
		require.Zero(t, f.actions())
		require.Len(t, f.slack.All(), 1, "refusals are private")
	})
}

func TestACopiedOrHandedOverMessageActsOnNothing(t *testing.T) {
	f := setup(t, byCallback)
	id, message := f.alert("orders")
	elsewhere := message
	elsewhere.Channel = "C0OTHER"
	for _, stray := range []slacktest.Message{f.slack.Copy(message), elsewhere} {
		require.Contains(t, f.click(oncall, stray, "Resolve"), "no longer stands for a problem")
	}
	f.Run(command.Command{Action: command.Reassign, ID: id, Workspace: domain.PlatformWorkspace})
	require.Contains(t, f.click(oncall, message, "Resolve"), "no longer stands for a problem")
	require.Zero(t, f.actions())
}

func TestSlackIsAnsweredWhileTheCommandStillWaits(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture) {
		id, message := f.alert("orders")
		lock, err := f.DB.Pool.Begin(t.Context())
		require.NoError(t, err)
		_, err = lock.Exec(t.Context(), `SELECT FROM problems WHERE id = $1 FOR UPDATE`, id)
		require.NoError(t, err)
		clicked := f.slack.Click(t.Context(), oncall, message, "Ignore")
		require.NoError(t, lock.Rollback(t.Context()))
		require.NoError(t, clicked)
		f.settle()
		require.Equal(t, domain.StatusResolved, f.Problem(id).Status)
	})
}

func TestAnExpiredTriggerIsExplained(t *testing.T) {
	f := setup(t, byCallback)
	_, message := f.alert("orders")
	f.slack.Configure(func(o *slacktest.Options) { o.TriggerLifetime = time.Nanosecond })
	require.Contains(t, f.click(oncall, message, "Request evidence"), "click again")
}

func TestTheSocketComesBack(t *testing.T) {
	f := setup(t, bySocket)
	_, message := f.alert("orders")
	f.slack.Inject(slacktest.Fault{Method: slacktest.OpenConnections, Status: 503, Times: 1})
	f.slack.DropSockets()
	f.awaitSocket()
	require.Empty(t, f.click(oncall, message, "Accept"))
	require.Equal(t, 1, f.actions())
}

func (f *fixture) status(interaction slacktest.Interaction, secret string, age time.Duration, change func(*http.Request)) int {
	request, err := interaction.Callback(f.t.Context(), f.url, secret, time.Now().Add(-age))
	require.NoError(f.t, err)
	if change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(f.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestCallbacksMustBeSigned(t *testing.T) {
	f := setup(t, byCallback)
	_, message := f.alert("orders")
	click := f.newClick(oncall, message, "Resolve")
	unsigned := func(r *http.Request) { r.Header.Del("X-Slack-Signature") }
	altered := func(r *http.Request) {
		body, err := io.ReadAll(r.Body)
		require.NoError(t, err)
		r.Body = io.NopCloser(strings.NewReader(strings.Replace(string(body), oncall, "U0OTHERS", 1)))
	}
	require.Equal(t, http.StatusUnauthorized, f.status(click, "wrong", 0, nil))
	require.Equal(t, http.StatusUnauthorized, f.status(click, slacktest.SigningSecret, 10*time.Minute, nil))
	require.Equal(t, http.StatusUnauthorized, f.status(click, slacktest.SigningSecret, -10*time.Minute, nil))
	require.Equal(t, http.StatusUnauthorized, f.status(click, slacktest.SigningSecret, 0, unsigned))
	require.Equal(t, http.StatusUnauthorized, f.status(click, slacktest.SigningSecret, 0, altered))
	f.settle()
	require.Zero(t, f.actions())
}

func TestCallbacksAreRefusedWithNoSecret(t *testing.T) {
	f := setup(t, config.SlackEnv{})
	_, message := f.alert("orders")
	require.Equal(t, http.StatusUnauthorized, f.status(f.newClick(oncall, message, "Resolve"), "", 0, nil))
}

func TestOddPayloadsChangeNothing(t *testing.T) {
	f := setup(t, byCallback)
	for payload, status := range map[string]int{
		``: 400, `{`: 400, `[]`: 400, `null`: 200, `{"type":"shortcut"}`: 200,
		`{"type":"block_actions","container":{"type":"message"},"actions":[]}`:                                     200,
		`{"type":"view_submission","view":{"callback_id":"request_evidence"}}`:                                     200,
		`{"type":"block_actions","container":{"type":"message"},"actions":[{"block_id":"b","action_id":"erase"}]}`: 200,
	} {
		require.Equal(t, status, f.status(slacktest.Interaction(payload), slacktest.SigningSecret, 0, nil), payload)
	}
	f.settle()
	require.Empty(t, f.slack.Calls(""))
}

func TestOldInteractionsAreForgotten(t *testing.T) {
	f := setup(t, byCallback)
	_, message := f.alert("orders")
	f.click(oncall, message, "Accept")
	f.Exec(`UPDATE slack_interactions SET received_at = now() - interval '2 days'`)
	f.click(oncall, message, "Resolve")
	require.Equal(t, 1, f.Count(`SELECT count(*) FROM slack_interactions`))
}
