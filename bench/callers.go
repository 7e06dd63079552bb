package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"earshot/e2e/rig"
)

// split fills a call in, and gives the request that it stands for: a GET of a path, or a POST if a body follows.
func (t target) split(call string) (method, path, body string) {
	path, body, posts := strings.Cut(t.fill(call, url.QueryEscape), " ")
	if posts {
		return http.MethodPost, path, body
	}
	return http.MethodGet, path, ""
}

func (w *world) httpCaller(prefix string) func(target, string) error {
	return func(t target, call string) error {
		method, path, body := t.split(call)
		reply, err := w.Do(method, prefix+path, body)
		if err == nil && reply.Status != http.StatusOK && reply.Status != http.StatusCreated {
			return fmt.Errorf("answered %d: %s", reply.Status, reply.Body)
		}
		return err
	}
}

// toolCaller takes calls that are a tool's name and its arguments.
func (w *world) toolCaller(path, token string) func(target, string) error {
	return func(t target, call string) error {
		_, name, arguments := t.split(call)
		probe := toolCall(w.URL+path, name, arguments, `"content"`)
		if token != "" {
			probe.header.Set("Authorization", "Bearer "+token)
		}
		_, err := probe.time()
		return err
	}
}

func (w *world) callCLI(t target, line string) error {
	args := strings.Fields(t.fill(line, url.QueryEscape))
	if out, err := rig.Command(w.Path, []string{"EARSHOT_URL=" + w.URL, "EARSHOT_TOKEN=" + w.Token}, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// signIn returns a browser that follows no redirect, so that the sign-in page cannot pass for another.
func (w *world) signIn() (browse func(target, string) error, err error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	browser := &http.Client{Jar: jar, Timeout: rig.Patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.PostForm(w.URL+"/login", url.Values{"token": {w.Token}})
	if err != nil {
		return nil, fmt.Errorf("sign in: %w", err)
	}
	return func(t target, call string) error {
		method, path, form := t.split(call)
		request, err := http.NewRequest(method, w.URL+path, strings.NewReader(form))
		if err != nil {
			return err
		}
		response, err := browser.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("answered %s: %.300s", response.Status, page)
		}
		return err
	}, response.Body.Close()
}
