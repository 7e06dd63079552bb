package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/cli"
	"earshot/internal/dedupe/embedding"
	"earshot/internal/store"
)

func modelCommand() *cobra.Command {
	return cli.Group("model", "Manage the local model that finds duplicates by meaning", &cobra.Command{
		Use:   "fetch [DIR]",
		Short: "Download and check the local model, into DIR or else where the server looks for it",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := cmp.Or(append(args, os.Getenv("EARSHOT_MODEL_DIR"), embedding.CacheDir())...)
			err := embedding.Fetch(cmd.Context(), dir, func(name string, done, size int64) {
				cmd.PrintErrf("%s: %d%% of %.1f MB\n", name, 100*done/size, float64(size)/1e6)
			})
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is in %s\n", embedding.Name, dir)
			return err
		},
	})
}

// startLocalModel loads the model in the background, since nothing waits for it.
func (s *server) startLocalModel(ctx context.Context, db *store.DB) *embedding.Model {
	model := embedding.New(s.cfg.Get().Env.ModelDir)
	// This replaces what the last run said before the API can repeat it.
	noteLocalModel(ctx, db, model.Status())
	s.background(func(ctx context.Context) {
		model.Run(ctx)
		collectSooner()
	})
	s.background(func(ctx context.Context) { watchLocalModel(ctx, db, model) })
	return model
}

// watchLocalModel tells the database of each change, and often enough besides to show that the worker lives.
func watchLocalModel(ctx context.Context, db *store.DB, model *embedding.Model) {
	const heartbeat = 15 * time.Second
	for ctx.Err() == nil {
		noteLocalModel(ctx, db, model.Status())
		select {
		case <-ctx.Done():
		case <-model.Changed():
		case <-time.After(heartbeat):
		}
	}
}

func noteLocalModel(ctx context.Context, db *store.DB, status embedding.Status) {
	host, _ := os.Hostname() // Workers without a name share a row.
	if err := db.NoteLocalModel(ctx, store.NoteLocalModelParams{
		Host: host, State: string(status.State), Detail: status.Detail, Fast: embedding.Fast,
	}); err != nil {
		slog.Debug("cannot note the local model's state", "error", err)
	}
}

// collectSooner is for a process that holds the local model. Its 115 MB are never garbage and cost nothing to scan,
// but by default they would let as much garbage again gather.
func collectSooner() {
	const percent = 50
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
	}
}
