package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"earshot/internal/config"
)

func readyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ready",
		Short: "Exit with 0 if the server on EARSHOT_LISTEN is ready, for a container's health check",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			listen := cmp.Or(os.Getenv("EARSHOT_LISTEN"), config.Default().Env.Listen)
			client := http.Client{Timeout: 5 * time.Second}
			response, err := client.Get(config.URLOf(listen) + "/readyz")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("the server is not ready: %s", response.Status)
			}
			return nil
		},
	}
}
