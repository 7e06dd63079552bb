package githubtest

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	gh "github.com/google/go-github/v60/github"
)

type webhook struct{ url, secret string }

// Delivery is one webhook.
type Delivery struct {
	ID, Event string
	Body      []byte
	// Status is the receiver's answer, or 0 when it was not sent or not answered.
	Status int
}

type payload struct {
	Action           string                `json:"action"`
	Repository       *gh.Repository        `json:"repository"`
	Sender           *gh.User              `json:"sender"`
	Issue            *gh.Issue             `json:"issue,omitempty"`
	Comment          *gh.IssueComment      `json:"comment,omitempty"`
	Changes          *changes              `json:"changes,omitempty"`
	Deployment       *gh.Deployment        `json:"deployment,omitempty"`
	DeploymentStatus *gh.DeploymentStatus  `json:"deployment_status,omitempty"`
	Release          *gh.RepositoryRelease `json:"release,omitempty"`
}

type changes struct {
	Title         *gh.EditTitle  `json:"title,omitempty"`
	NewIssue      *gh.Issue      `json:"new_issue,omitempty"`
	NewRepository *gh.Repository `json:"new_repository,omitempty"`
}

// SetWebhook sends events to the URL from now on, those of API clients' own writes included. An empty URL stops them.
func (s *Server) SetWebhook(url, secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.webhook = webhook{url: url, secret: secret}
}

// Deliver sends a webhook late, or again. Like GitHub, the server never retries one by itself.
func (s *Server) Deliver(d Delivery) Delivery { return s.happen(func() Delivery { return d }) }

// happen makes a change under the lock, and delivers its webhook outside it.
func (s *Server) happen(change func() Delivery) Delivery {
	d, hook := func() (Delivery, webhook) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return change(), s.webhook
	}()
	return hook.send(d)
}

// sendLater races with the response to the write that caused the event, as on GitHub.
func (s *Server) sendLater(d Delivery) {
	hook := s.webhook
	s.sending.Go(func() { hook.send(d) })
}

func (w webhook) send(d Delivery) Delivery {
	d.Status = 0
	if w.url == "" {
		return d
	}
	req, err := http.NewRequest(http.MethodPost, w.url, bytes.NewReader(d.Body))
	if err != nil {
		panic(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-GitHub-Event", d.Event)
	req.Header.Set("X-GitHub-Delivery", d.ID)
	if w.secret != "" {
		mac := hmac.New(sha256.New, []byte(w.secret))
		mac.Write(d.Body)
		req.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	if resp, err := (&http.Client{Timeout: 10 * time.Second}).Do(req); err == nil {
		d.Status = resp.StatusCode
		_ = resp.Body.Close()
	}
	return d
}

func event(name string, p payload) Delivery {
	return Delivery{ID: rand.Text(), Event: name, Body: encode(p)}
}

func (s *Server) issueEvent(action string, i *issue, sender string) Delivery {
	return event("issues", payload{Action: action, Issue: s.wireIssue(i), Repository: i.repo.wire(), Sender: user(sender)})
}

func (s *Server) editEvent(i *issue, oldTitle, sender string) Delivery {
	edit := payload{Action: "edited", Issue: s.wireIssue(i), Repository: i.repo.wire(), Sender: user(sender), Changes: &changes{}}
	if i.Title != oldTitle {
		edit.Changes.Title = &gh.EditTitle{From: &oldTitle}
	}
	return event("issues", edit)
}

func (s *Server) commentEvent(i *issue, c Comment) Delivery {
	return event("issue_comment", payload{
		Action: "created", Issue: s.wireIssue(i), Comment: wireComment(i, c), Repository: i.repo.wire(), Sender: user(c.Author),
	})
}
