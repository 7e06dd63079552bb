package slack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	slackapi "github.com/slack-go/slack"

	"earshot/internal/domain"
)

const (
	evidenceForm = "request_evidence"
	messageInput = "message"
	typesInput   = "types"
)

// Interaction is a click on an alert's button, or a submitted request for evidence.
type Interaction struct {
	UserID string
	// Action is empty for anything else that Slack may send, and for a form.
	Action Action
	// Message is the one that was clicked, and Trigger lets the click open a form within 3 seconds.
	Message Posted
	Trigger string
	// Version is that of the problem as the clicked message showed it. Older messages have none.
	Version string
	// Form is nil for a click.
	Form *EvidenceForm
}

// EvidenceForm is what a person entered to ask for evidence.
type EvidenceForm struct {
	// Token is what OpenEvidenceForm was given.
	Token   string
	Message string
	Types   []domain.EvidenceType
}

// Verify checks that Slack signed a callback within the last 5 minutes. Nothing passes with an empty secret.
func Verify(header http.Header, body []byte, secret string) error {
	verifier, err := slackapi.NewSecretsVerifier(header, secret)
	if err != nil {
		return err
	}
	if _, err := verifier.Write(body); err != nil {
		return err
	}
	return verifier.Ensure()
}

// ParseInteraction reads the JSON payload of a callback or of a socket's envelope.
func ParseInteraction(payload []byte) (Interaction, error) {
	var callback slackapi.InteractionCallback
	if err := json.Unmarshal(payload, &callback); err != nil {
		return Interaction{}, fmt.Errorf("read the interaction: %w", err)
	}
	in := Interaction{UserID: callback.User.ID}
	actions, view := callback.ActionCallback.BlockActions, callback.View
	switch {
	case callback.Type == slackapi.InteractionTypeBlockActions && callback.Container.Type == "message" && len(actions) > 0 && actions[0] != nil:
		in.Action, in.Version, in.Trigger = Action(actions[0].ActionID), actions[0].Value, callback.TriggerID
		in.Message = Posted{Channel: callback.Container.ChannelID, TS: callback.Container.MessageTs}
	case callback.Type == slackapi.InteractionTypeViewSubmission && view.CallbackID == evidenceForm && view.State != nil:
		in.Form = &EvidenceForm{Token: view.PrivateMetadata, Message: view.State.Values[messageInput][messageInput].Value}
		for _, option := range view.State.Values[typesInput][typesInput].SelectedOptions {
			in.Form.Types = append(in.Form.Types, domain.EvidenceType(option.Value))
		}
	}
	return in, nil
}

// OpenEvidenceForm opens the modal for a click's trigger. Slack returns the token with the submission.
func (c *Client) OpenEvidenceForm(ctx context.Context, trigger, formToken string, maxMessage int) error {
	message := slackapi.NewPlainTextInputBlockElement(nil, messageInput).WithMultiline(true).WithMaxLength(maxMessage)
	types := slackapi.NewCheckboxGroupsBlockElement(typesInput)
	for _, kind := range domain.EvidenceTypes {
		label := plain(strings.ReplaceAll(string(kind), "_", " "))
		types.Options = append(types.Options, slackapi.NewOptionBlockObject(string(kind), label, nil))
	}
	_, err := c.api.OpenViewContext(ctx, trigger, slackapi.ModalViewRequest{
		Type: slackapi.VTModal, CallbackID: evidenceForm, PrivateMetadata: formToken,
		Title: plain("Request evidence"), Submit: plain("Request"), Close: plain("Cancel"),
		Blocks: slackapi.Blocks{BlockSet: []slackapi.Block{
			slackapi.NewInputBlock(messageInput, plain("What should the agent send?"),
				plain("Any agent that reports this problem can read this, so leave out anything internal."), message),
			slackapi.NewInputBlock(typesInput, plain("Types of evidence"), nil, types).WithOptional(true),
		}},
	})
	return writeFailure("open the form", err)
}

// Reply is the body of the answer to an interaction.
type Reply = slackapi.ViewSubmissionResponse

// FormError is the reply that keeps a form open, with what was typed, and says what went wrong.
func FormError(text string) *Reply {
	return slackapi.NewErrorsViewSubmissionResponse(map[string]string{messageInput: domain.Shorten(text, maxLine)})
}

// PostEphemeral tells one person in a channel something that no one else sees.
func (c *Client) PostEphemeral(ctx context.Context, channel, userID, text string) error {
	_, err := c.api.PostEphemeralContext(ctx, channel, userID, content(Message{Text: escapeMarkup(text, maxNote)}))
	return writeFailure("tell a user in "+channel, err)
}
