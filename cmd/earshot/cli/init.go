package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"earshot/internal/config"
)

// InitCommand is `earshot init`.
func InitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented configuration file",
		Long:  "Write a commented configuration file: earshot.yaml, FILE, or standard output for -. It never overwrites one.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, "earshot.yaml")[0]
			if path == "-" {
				_, err := io.WriteString(cmd.OutOrStdout(), config.Example)
				return err
			}
			if err := writeExampleConfig(path); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. To use it:\n\n  EARSHOT_CONFIG=%[1]q earshot serve\n", path)
			return err
		},
	}
}

func writeExampleConfig(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists: name another file, or - to print the example", path)
	}
	if err == nil {
		_, err = file.WriteString(config.Example)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write the configuration: %w", err)
	}
	return nil
}
