package githubtest

import gh "github.com/google/go-github/v60/github"

// Person acts on issues as a user of GitHub's pages does. Each action returns its webhook, after any delivery.
// A login that ends in "[bot]" is a bot. A person's permission is not checked.
type Person struct {
	s     *Server
	login string
}

// As returns the person with that login.
func (s *Server) As(login string) Person { return Person{s: s, login: login} }

func (p Person) act(repo string, number int, change func(*issue) Delivery) Delivery {
	return p.s.happen(func() Delivery { return change(p.s.repo(repo).issues[number-1]) })
}

// Open adds an issue or pull request with the given fields, and returns its number.
func (p Person) Open(repo string, fields Issue) int {
	p.s.mu.Lock()
	defer p.s.mu.Unlock()
	fields.Author = p.login
	return p.s.addIssue(p.s.repo(repo), fields).Number
}

// Close closes an issue as "completed", "not_planned" or "duplicate".
func (p Person) Close(repo string, number int, reason string) Delivery {
	return p.act(repo, number, func(i *issue) Delivery {
		i.setState(true, reason, p.login)
		return p.s.issueEvent("closed", i, p.login)
	})
}

// Reopen reopens an issue.
func (p Person) Reopen(repo string, number int) Delivery {
	return p.act(repo, number, func(i *issue) Delivery {
		i.setState(false, "", p.login)
		return p.s.issueEvent("reopened", i, p.login)
	})
}

// Edit changes an issue's title, body, labels, assignees or lock.
func (p Person) Edit(repo string, number int, change func(*Issue)) Delivery {
	return p.act(repo, number, func(i *issue) Delivery {
		oldTitle := i.Title
		change(&i.Issue)
		i.UpdatedAt = now()
		return p.s.editEvent(i, oldTitle, p.login)
	})
}

// Assign replaces an issue's assignees.
func (p Person) Assign(repo string, number int, logins ...string) Delivery {
	return p.act(repo, number, func(i *issue) Delivery {
		action := "assigned"
		if len(logins) < len(i.Assignees) {
			action = "unassigned"
		}
		i.Assignees, i.UpdatedAt = logins, now()
		return p.s.issueEvent(action, i, p.login)
	})
}

// Comment adds a comment.
func (p Person) Comment(repo string, number int, body string) Delivery {
	return p.act(repo, number, func(i *issue) Delivery { return p.s.commentEvent(i, p.s.addComment(i, p.login, body)) })
}

// Delete deletes an issue.
func (p Person) Delete(repo string, number int) Delivery {
	return p.act(repo, number, func(i *issue) Delivery {
		i.deleted = true
		return p.s.issueEvent("deleted", i, p.login)
	})
}

// Transfer moves an issue to another repository, where it takes the next number.
func (p Person) Transfer(repo string, number int, to string) Delivery {
	return p.act(repo, number, func(i *issue) Delivery {
		moved := p.s.addIssue(p.s.repo(to), i.Issue)
		i.movedTo, moved.closedBy, moved.closedAt = moved, i.closedBy, i.closedAt
		return event("issues", payload{
			Action: "transferred", Issue: p.s.wireIssue(i), Repository: i.repo.wire(), Sender: user(p.login),
			Changes: &changes{NewIssue: p.s.wireIssue(moved), NewRepository: moved.repo.wire()},
		})
	})
}

// Deployment is a deploy of a commit, with the state that it reached, such as "success".
type Deployment struct {
	Ref, SHA, Environment, State string
}

// Deploy reports a deployment's status.
func (p Person) Deploy(repo string, d Deployment) Delivery {
	return p.s.happen(func() Delivery {
		return event("deployment_status", payload{
			Action: "created", Repository: p.s.repo(repo).wire(), Sender: user(p.login),
			Deployment:       &gh.Deployment{ID: new(p.s.nextID()), Ref: &d.Ref, SHA: &d.SHA, Environment: &d.Environment},
			DeploymentStatus: &gh.DeploymentStatus{ID: new(p.s.nextID()), State: &d.State, Environment: &d.Environment, CreatedAt: timestamp(now())},
		})
	})
}

// Release tags the newest commit and publishes it, as a pre-release or a full one.
func (p Person) Release(repo, tag string, prerelease bool) Delivery {
	return p.s.happen(func() Delivery {
		r, action := p.s.repo(repo), "released"
		if n := len(r.commits); n > 0 {
			r.commits[n-1].tags = append(r.commits[n-1].tags, tag)
		}
		if prerelease {
			action = "published"
		}
		return event("release", payload{
			Action: action, Repository: r.wire(), Sender: user(p.login),
			Release: &gh.RepositoryRelease{
				ID: new(p.s.nextID()), TagName: &tag, TargetCommitish: new("main"), Prerelease: &prerelease, PublishedAt: timestamp(now()),
			},
		})
	})
}
