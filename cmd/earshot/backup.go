package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/backup"
	"earshot/internal/config"
)

func backupCommand() *cobra.Command {
	return databaseCommand("backup FILE", "Save all of Earshot's data to a new file; the server may be running",
		backup.Database.Save, "Saved to %s. It holds every report, so keep it private.\n")
}

func restoreCommand() *cobra.Command {
	return databaseCommand("restore FILE", "Fill a new data directory or an empty database from a backup",
		backup.Database.Restore, "Restored from %s. Start the server to carry on.\n")
}

// databaseCommand works on the database that the server would use, starting the embedded one if it is not running.
func databaseCommand(use, short string, do func(backup.Database, context.Context, string) error, done string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			cfg, err := config.Load(os.Getenv)
			if err != nil {
				return err
			}
			db := backup.Database{URL: string(cfg.Env.DatabaseURL)}
			if db.URL == "" {
				var stop func() error
				if db.URL, stop, err = embeddedPostgres(ctx, cfg.Env.DataDir, true); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, stop()) }()
			}
			if err := do(db, ctx, args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), done, args[0])
			return err
		},
	}
}
