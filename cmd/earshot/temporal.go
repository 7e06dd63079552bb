package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"earshot/internal/config"
	"earshot/internal/embedded/temporal"
)

func temporalCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "temporal", Short: "Reach the Temporal that Earshot uses"}
	cmd.AddCommand(&cobra.Command{
		Use:     "env",
		Short:   "Print the variables with which Temporal's CLI and SDKs connect",
		Example: "  eval \"$(earshot temporal env)\"\n  temporal workflow list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(os.Getenv)
			if err != nil {
				return err
			}
			lines, err := temporalExports(cfg.Env)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), lines)
			return err
		},
	})
	return cmd
}

// temporalSettings reaches the outside Temporal if there is one, and else the data directory's.
func temporalSettings(env config.Env) (config.TemporalEnv, error) {
	if env.Temporal.Address != "" {
		return env.Temporal, nil
	}
	return temporal.FilesIn(env.DataDir).Client(env.Temporal.Namespace)
}

func temporalExports(env config.Env) (string, error) {
	settings, err := temporalSettings(env)
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	export := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&lines, "export TEMPORAL_%s=%s\n", name, shellWord(value))
		}
	}
	export("ADDRESS", settings.Address)
	export("NAMESPACE", settings.Namespace)
	if settings.UsesTLS() {
		export("TLS", "true")
	}
	export("API_KEY", string(env.Temporal.APIKey))
	export("TLS_CLIENT_CERT_DATA", env.Temporal.TLSCert)
	export("TLS_CLIENT_KEY_DATA", string(env.Temporal.TLSKey))
	if env.Temporal.Address == "" {
		files := temporal.FilesIn(env.DataDir)
		export("TLS_SERVER_CA_CERT_PATH", files.CA())
		export("TLS_CLIENT_CERT_PATH", files.Cert())
		export("TLS_CLIENT_KEY_PATH", files.Key())
	}
	return lines.String(), nil
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
