package rig

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// TemporalEnv returns the NAME=VALUE pairs that a shell has after running what `earshot temporal env` prints.
// They reach the server's Temporal, whether that is embedded or outside.
func (s *Server) TemporalEnv() ([]string, error) {
	const script = `lines=$("$0" temporal env) && eval "$lines" && env -0`
	out, err := Command("sh", s.Env, "-c", script, s.Path).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("earshot temporal env: %w\n%s", err, out)
	}
	var pairs []string
	for pair := range strings.SplitSeq(string(out), "\x00") {
		if strings.HasPrefix(pair, "TEMPORAL_") {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// DialTemporal connects to the server's Temporal as a team's own worker would.
func (s *Server) DialTemporal(ctx context.Context) (client.Client, error) {
	pairs, err := s.TemporalEnv()
	if err != nil {
		return nil, err
	}
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{
		DisableFile: true, EnvLookup: variables(pairs),
	})
	if err != nil {
		return nil, fmt.Errorf("read Temporal's variables: %w", err)
	}
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return client.DialContext(ctx, options)
}

// variables stands in for the environment.
type variables []string

func (v variables) Environ() []string { return v }

func (v variables) LookupEnv(name string) (string, bool) {
	for _, pair := range v {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value, true
		}
	}
	return "", false
}
