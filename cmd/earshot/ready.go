package main

import (
	"fmt"
	"net"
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
			listen := os.Getenv("EARSHOT_LISTEN")
			if listen == "" {
				listen = config.Default().Env.Listen
			}
			client := http.Client{Timeout: 5 * time.Second}
			response, err := client.Get(localURL(listen) + "/readyz")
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

// localURL is how this machine reaches a listen address.
func localURL(listen string) string {
	host, port, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
