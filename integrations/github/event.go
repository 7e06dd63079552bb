package github

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"earshot/internal/domain"
)

// ErrSignature means that a webhook was not signed with the secret.
var ErrSignature = errors.New("the X-Hub-Signature-256 header is missing or does not match")

// payload holds the fields of every webhook that Earshot reads. go-github's own parser fails on events that it does not know.
type payload struct {
	Action           string                `json:"action"`
	Repository       *gh.Repository        `json:"repository"`
	Sender           *gh.User              `json:"sender"`
	Issue            *gh.Issue             `json:"issue"`
	Comment          *gh.IssueComment      `json:"comment"`
	Deployment       deployment            `json:"deployment"`
	DeploymentStatus *gh.DeploymentStatus  `json:"deployment_status"`
	Release          *gh.RepositoryRelease `json:"release"`
	Changes          struct {
		Title         *gh.EditTitle  `json:"title"`
		NewIssue      *gh.Issue      `json:"new_issue"`
		NewRepository *gh.Repository `json:"new_repository"`
	} `json:"changes"`
}

// deployment adds a field that go-github lacks.
type deployment struct {
	gh.Deployment
	Production bool `json:"production_environment"`
}

// ReadWebhook checks a webhook's signature and returns its event, or nil if it is of no interest.
func ReadWebhook(header http.Header, body []byte, secret string) (*domain.GitHubEvent, error) {
	signature := header.Get(gh.SHA256SignatureHeader)
	if secret == "" || !strings.HasPrefix(signature, "sha256=") || gh.ValidateSignature(signature, body, []byte(secret)) != nil {
		return nil, ErrSignature
	}
	contentType, _, _ := mime.ParseMediaType(header.Get("Content-Type")) // An unusable type is refused below.
	if json.Valid(body) {
		// curl calls it a form when someone replays a webhook by hand.
		contentType = "application/json"
	}
	data, err := gh.ValidatePayloadFromBody(contentType, bytes.NewReader(body), signature, []byte(secret))
	if err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	}
	read := map[string]func(*payload) *domain.GitHubEvent{
		"issues": (*payload).issue, "issue_comment": (*payload).comment,
		"deployment_status": (*payload).deployment, "release": (*payload).release,
	}[header.Get(gh.EventTypeHeader)]
	if read == nil {
		return nil, nil
	}
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, fmt.Errorf("read the payload: %w", err)
	}
	event := read(&p)
	if event == nil {
		return nil, nil
	}
	event.Key = cmp.Or(event.Key, "delivery "+cmp.Or(header.Get(gh.DeliveryIDHeader), rand.Text()))
	event.Actor = cmp.Or(event.Actor, p.Sender.GetLogin())
	if event.At.IsZero() {
		event.At = time.Now()
	}
	return event, nil
}

func (p *payload) issue() *domain.GitHubEvent {
	if p.Issue == nil || p.Issue.IsPullRequest() {
		return nil
	}
	event := stateEvent(p.Repository.GetFullName(), p.Issue)
	event.Actor = p.Sender.GetLogin()
	switch p.Action {
	case "closed":
		event.Change = domain.IssueClosed
	case "reopened":
		event.Change = domain.IssueReopened
	case "edited", "assigned", "unassigned":
		event.Change, event.Fields = domain.IssueEdited, fieldsOf(p.Issue)
		// Most edits are Earshot's own, of the body.
		retitled := p.Changes.Title != nil || event.Fields.TitleHash != event.Fields.WrittenTitleHash
		if p.Action == "edited" && !retitled && len(event.Fields.Assignees) == 0 {
			return nil
		}
	case "deleted":
		event.Change = domain.IssueDeleted
	case "transferred":
		moved := p.Changes.NewIssue
		event.Change = domain.IssueMoved
		event.To = domain.IssuePlace{Repo: p.Changes.NewRepository.GetFullName(), Number: moved.GetNumber(), URL: moved.GetHTMLURL()}
		if event.To.Repo == "" || event.To.Number == 0 {
			return nil
		}
	default:
		return nil
	}
	return &event
}

// stateEvent is the last change of an issue's state. GitHub dates a closing exactly, but a reopening only by the last update.
func stateEvent(repo string, i *gh.Issue) domain.GitHubEvent {
	event := domain.GitHubEvent{
		Change: domain.IssueReopened, Repo: repo, Number: i.GetNumber(), Marker: markerIn(i.GetBody()),
		At: i.GetUpdatedAt().Time, Reason: i.GetStateReason(),
	}
	if i.GetState() == "closed" {
		event.Change, event.Actor, event.At = domain.IssueClosed, i.GetClosedBy().GetLogin(), cmp.Or(i.GetClosedAt().Time, event.At)
	}
	return event
}

func markerIn(body string) string {
	if m := closingLine.FindStringSubmatch(body); m != nil {
		return m[1]
	}
	return ""
}

func (p *payload) comment() *domain.GitHubEvent {
	if p.Issue == nil || p.Issue.IsPullRequest() || (p.Action != "created" && p.Action != "edited") {
		return nil
	}
	event := commandEvent(p.Repository.GetFullName(), p.Issue.GetNumber(), p.Comment)
	if event != nil {
		event.Marker = markerIn(p.Issue.GetBody())
	}
	return event
}

// evidenceCommand must start a comment, so neither a quotation of it nor one of Earshot's own comments can match.
var evidenceCommand = regexp.MustCompile(`(?is)^\s*/earshot[ \t]+evidence(?:[\s:]+(.*))?$`)

func commandEvent(repo string, number int, c *gh.IssueComment) *domain.GitHubEvent {
	m, author := evidenceCommand.FindStringSubmatch(c.GetBody()), c.GetUser()
	if m == nil || author.GetLogin() == "" || author.GetType() == "Bot" || strings.HasSuffix(author.GetLogin(), "[bot]") {
		return nil
	}
	// Postgres cannot store NUL.
	message := strings.TrimSpace(strings.ReplaceAll(m[1], "\x00", ""))
	return &domain.GitHubEvent{
		Key: fmt.Sprintf("comment %d", c.GetID()), Change: domain.EvidenceAsked, Repo: repo, Number: number,
		At: c.GetCreatedAt().Time, Actor: author.GetLogin(), Message: message,
	}
}

var fullSHA = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

func (p *payload) deployment() *domain.GitHubEvent {
	if p.DeploymentStatus.GetState() != "success" {
		return nil
	}
	// A branch's name would not tell one deploy from the next.
	version := p.Deployment.GetRef()
	if !strings.ContainsAny(version, "0123456789") {
		version = p.Deployment.GetSHA()
	}
	// Many tools leave the flag false in production too, so then the name decides.
	environment := cmp.Or(p.DeploymentStatus.GetEnvironment(), p.Deployment.GetEnvironment())
	if p.Deployment.Production {
		environment = domain.Production
	}
	return p.released(p.DeploymentStatus.GetCreatedAt(), domain.GitHubRelease{
		Version: shortSHA(version), Commit: p.Deployment.GetSHA(), Environment: environment,
	})
}

func (p *payload) release() *domain.GitHubEvent {
	if (p.Action != "released" && p.Action != "published") || p.Release.GetPrerelease() || p.Release.GetDraft() {
		return nil
	}
	return p.released(p.Release.GetPublishedAt(), domain.GitHubRelease{
		Version: p.Release.GetTagName(), Commit: fullSHA.FindString(p.Release.GetTargetCommitish()),
	})
}

func (p *payload) released(at gh.Timestamp, release domain.GitHubRelease) *domain.GitHubEvent {
	return &domain.GitHubEvent{Change: domain.Released, Repo: p.Repository.GetFullName(), At: at.Time, Release: release}
}
