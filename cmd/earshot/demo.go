package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/demo"
	"earshot/internal/config"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Run a throwaway Earshot that holds a week of sample reports",
		Long: "Run a throwaway Earshot that holds a week of sample reports. It keeps nothing, and writes to no Slack or GitHub.\n" +
			"Of the EARSHOT_* variables it reads only EARSHOT_LISTEN, EARSHOT_PUBLIC_URL and EARSHOT_ADMIN_TOKEN.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			dir, err := os.MkdirTemp("", "earshot-demo-")
			if err != nil {
				return fmt.Errorf("make the demo's data directory: %w", err)
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			env := map[string]string{"EARSHOT_DATA_DIR": dir, "EARSHOT_CONFIG": filepath.Join(dir, "earshot.yaml")}
			for _, name := range []string{"EARSHOT_LISTEN", "EARSHOT_PUBLIC_URL", "EARSHOT_ADMIN_TOKEN"} {
				env[name] = os.Getenv(name)
			}
			if err := os.WriteFile(env["EARSHOT_CONFIG"], demo.Config, 0o600); err != nil {
				return fmt.Errorf("write the demo's settings: %w", err)
			}
			slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
			s := &server{role: roleAll, out: cmd.OutOrStdout(), load: func() (*config.Config, error) {
				return config.Load(func(name string) string { return env[name] })
			}}
			s.prepare = s.seedDemo
			return s.run(cmd.Context())
		},
	}
}

func (s *server) seedDemo(ctx context.Context) error {
	if _, err := fmt.Fprintln(s.out, "Playing a week of reports through triage. Everything is deleted when you press Ctrl-C."); err != nil {
		return err
	}
	db, err := s.openStore(ctx, "SET synchronous_commit = off")
	if err != nil {
		return err
	}
	return demo.Seed(ctx, db, s.cfg, s.hub)
}
