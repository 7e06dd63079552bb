package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/datadir"
	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/operator/query"
)

var httpClient = &http.Client{
	// Blocking a busy source, or a bulk merge, can take minutes.
	Timeout: 10 * time.Minute,
	// Following a redirect would turn a command into a GET that looks like success.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// server is where requests go, and with which token.
type server struct {
	url   string
	token string
}

// locate finds the server and an operator's token, which may be empty. The token in the data
// directory goes only to the server that keeps it there.
func (a *app) locate() (server, error) {
	s := server{cmp.Or(a.url, a.getenv("EARSHOT_URL")), cmp.Or(a.token, a.getenv("EARSHOT_TOKEN"), a.getenv("EARSHOT_ADMIN_TOKEN"))}
	if err := config.CheckUnquoted(s.token); err != nil {
		return s, fail(exitUsage, "the token %w", err)
	}
	local, err := a.local()
	if s.url = strings.TrimRight(strings.TrimSpace(s.url), "/"); s.url == "" {
		if err != nil {
			return s, fail(exitUsage, "%w", err)
		}
		s.url = local.url
	}
	if _, ok := domain.WebURL(s.url); !ok {
		return s, fail(exitUsage, "the server's URL must start with http:// or https://")
	}
	if s.token = strings.TrimSpace(s.token); s.token == "" && s.url == local.url {
		s.token = local.token
	}
	return s, nil
}

// local reads only the variables that say where the server is, so that a broken configuration file stops no command.
func (a *app) local() (server, error) {
	cfg, err := config.Load(func(name string) string {
		if strings.HasPrefix(name, "EARSHOT_") && !slices.Contains([]string{"EARSHOT_DATA_DIR", "EARSHOT_LISTEN"}, name) {
			return ""
		}
		return a.getenv(name)
	})
	if err != nil {
		return server{}, err
	}
	// A file that cannot be read leaves the default address, or no token, and the request then says which.
	recorded, _ := datadir.Read(cfg.Env.DataDir, datadir.URLFile)
	token, _ := datadir.Read(cfg.Env.DataDir, datadir.AdminTokenFile)
	return server{cmp.Or(recorded, config.URLOf(cfg.Env.Listen)), token}, nil
}

// ops calls the operator API, and decodes the whole answer, or copies it if given a writer.
func (a *app) ops(ctx context.Context, method, path string, body, answer any) error {
	return a.asOperator(ctx, method, domain.OperatorAPIPath+path, body, answer)
}

func (a *app) asOperator(ctx context.Context, method, path string, body, answer any) error {
	s, err := a.locate()
	if err != nil {
		return err
	}
	err = s.call(ctx, method, path, body, answer)
	if s.token == "" && ExitCode(err) == exitDenied {
		return fail(exitDenied, "%s needs a token: pass --token or set EARSHOT_TOKEN, or on its machine set EARSHOT_DATA_DIR as the server has it", s.url)
	}
	return err
}

// fetch calls the operator API, and returns the answer's data.
func fetch[T any](ctx context.Context, a *app, method, path string, body any) (T, error) {
	var answer struct {
		Data T `json:"data"`
	}
	err := a.ops(ctx, method, path, body, &answer)
	return answer.Data, err
}

// show calls the operator API, and prints the answer's data.
func show[T any](cmd *cobra.Command, a *app, method, path string, body any, draw func(*sheet, T)) error {
	answer, err := fetch[T](cmd.Context(), a, method, path, body)
	if err != nil {
		return err
	}
	return a.print(cmd, answer, func(s *sheet) { draw(s, answer) })
}

// walk gives each page of a list to visit, until limit rows, or with 0 all of them, have been seen.
// It reports whether there are more.
func walk[T any](ctx context.Context, a *app, path string, params url.Values, limit int, visit func([]T) error) (more bool, err error) {
	// A full report can be most of a megabyte, so pages stay well below the largest allowed.
	const pageSize = 100
	for seen := 0; limit == 0 || seen < limit; {
		if params.Has("limit") {
			params.Set("limit", strconv.Itoa(min(pageSize, cmp.Or(max(limit-seen, 0), pageSize))))
		}
		var page query.Page[T]
		if err := a.ops(ctx, http.MethodGet, path+"?"+params.Encode(), nil, &page); err != nil {
			return false, err
		}
		if err := visit(page.Data); err != nil || page.NextCursor == nil {
			return false, err
		}
		seen += len(page.Data)
		params.Set("cursor", *page.NextCursor)
	}
	return true, nil
}

func (s server) call(ctx context.Context, method, path string, body, answer any) error {
	var payload bytes.Buffer
	if raw, ok := body.([]byte); ok {
		payload.Write(raw)
	} else if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return fmt.Errorf("encode the request: %w", err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, &payload)
	if err != nil {
		return fail(exitUsage, "build the request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := httpClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fail(exitUnavailable, "no server answers at %s (%w): start one with `earshot serve`, or name it with --url or EARSHOT_URL", s.url, failure.Err)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return s.refusal(response)
	}
	if w, ok := answer.(io.Writer); ok {
		_, err := io.Copy(w, response.Body)
		return err
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return fail(exitUnavailable, "%s does not answer as Earshot would: %w", s.url, err)
	}
	return nil
}

func (s server) refusal(response *http.Response) error {
	var answer struct {
		Message string `json:"message"`
	}
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.Message == "" {
		if location := response.Header.Get("Location"); location != "" {
			return fail(exitUnavailable, "%s redirects to %s: use the server's own URL", s.url, line(location))
		}
		return fail(exitUnavailable, "%s answers %d, and not as Earshot would", s.url, response.StatusCode)
	}
	return fail(exitCodeOf(response.StatusCode), "%s", line(answer.Message))
}

func exitCodeOf(status int) int {
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return exitUsage
	case http.StatusUnauthorized, http.StatusForbidden:
		return exitDenied
	case http.StatusNotFound:
		return exitNotFound
	case http.StatusConflict:
		return exitConflict
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return exitUnavailable
	default:
		return exitFailed
	}
}
