package main

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"earshot/cmd/earshot/cli"
	"earshot/internal/config"
	"earshot/internal/embedded/temporal"
)

func temporalCommand() *cobra.Command {
	return cli.Group("temporal", "Reach the Temporal that Earshot uses", &cobra.Command{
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
	if settings.UsesTLS() || settings.TLSOn != nil {
		export("TLS", strconv.FormatBool(settings.UsesTLS()))
	}
	export("API_KEY", string(settings.APIKey))
	export("CLIENT_AUTHORITY", settings.Authority)
	export("TLS_SERVER_NAME", settings.TLSServerName)
	if settings.TLSSkipVerify {
		export("TLS_DISABLE_HOST_VERIFICATION", "true")
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Headers)) {
		export("GRPC_META_"+strings.ToUpper(notInAName.ReplaceAllString(name, "_")), string(settings.Headers[name]))
	}
	// Temporal's clients refuse to have both a file and its content.
	exportPEM := func(name, text string) {
		if path := os.Getenv("TEMPORAL_" + name + "_PATH"); path != "" && text != "" {
			fmt.Fprintf(&lines, "unset TEMPORAL_%s_PATH\n", name)
		}
		export(name+"_DATA", text)
	}
	exportPEM("TLS_SERVER_CA_CERT", env.Temporal.TLSCA)
	exportPEM("TLS_CLIENT_CERT", env.Temporal.TLSCert)
	exportPEM("TLS_CLIENT_KEY", string(env.Temporal.TLSKey))
	if env.Temporal.Address == "" {
		files := temporal.FilesIn(env.DataDir)
		export("TLS_SERVER_CA_CERT_PATH", files.CA())
		export("TLS_CLIENT_CERT_PATH", files.Cert())
		export("TLS_CLIENT_KEY_PATH", files.Key())
	}
	return lines.String(), nil
}

var (
	plainWord  = regexp.MustCompile(`^[\w./:-]+$`)
	notInAName = regexp.MustCompile(`\W`)
)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
