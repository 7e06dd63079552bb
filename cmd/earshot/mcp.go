package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/labstack/echo/v4"
	"github.com/spf13/cobra"

	"earshot/api/mcp"
	"earshot/api/mcp/apitools"
	"earshot/internal/config"
	"earshot/internal/intake"
)

// deploymentFlags give a deployment without a configuration file.
type deploymentFlags struct {
	mcp, openAPI, upstream string
	include, exclude       []string
	schemaDepth            int
}

func (f *deploymentFlags) addOpenAPI(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.openAPI, "openapi", "", "serve this OpenAPI `file`'s operations as tools, at /mcp/api")
	cmd.Flags().StringVar(&f.upstream, "upstream", "", "the API's base `URL` for --openapi (default: the file's first server)")
	cmd.Flags().StringArrayVar(&f.include, "include", nil,
		"with --openapi, serve only what this `filter` picks: tag:GLOB, /path/**, \"GET /**\" or a name (repeatable)")
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil,
		"with --openapi, leave out what this `filter` picks (repeatable)")
	cmd.Flags().IntVar(&f.schemaDepth, "schema-depth", 0,
		"with --openapi, spell out this many `levels` of nested objects (default: all)")
}

func (f *deploymentFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.mcp, "mcp", "", "add give_feedback to the MCP server at this `URL`, at /mcp/tools")
	f.addOpenAPI(cmd)
}

// load reads the settings, with the flags' deployments in the first workspace.
func (f *deploymentFlags) load() (*config.Config, error) {
	var deployments []config.Deployment
	if f.mcp != "" {
		deployments = append(deployments, config.Deployment{Name: "tools", MCP: f.mcp})
	}
	switch {
	case f.openAPI != "":
		deployments = append(deployments, config.Deployment{
			Name: "api", OpenAPI: f.openAPI, Upstream: f.upstream,
			Include: selectors(f.include), Exclude: selectors(f.exclude), SchemaDepth: f.schemaDepth,
		})
	case f.upstream != "":
		return nil, errors.New("--upstream needs --openapi")
	case len(f.include)+len(f.exclude) > 0 || f.schemaDepth != 0:
		return nil, errors.New("--include, --exclude and --schema-depth need --openapi")
	}
	return config.LoadWith(os.Getenv, deployments)
}

func selectors(filters []string) []config.Selector {
	var all []config.Selector
	for _, filter := range filters {
		all = append(all, config.Selector(filter))
	}
	return all
}

func (s *server) setUpGateway(ctx context.Context, e *echo.Echo, submissions *intake.Service) (*mcp.Gateway, error) {
	gateway, err := mcp.New(ctx, mcp.Dependencies{DB: s.db, Config: s.cfg, Hub: s.hub, Tokens: s.tokens, Intake: submissions, Version: version})
	if err != nil {
		return nil, err
	}
	gateway.Register(e)
	s.background(gateway.Run)
	s.closers = append(s.closers, func() error { gateway.Close(); return nil })
	return gateway, nil
}

// clientConfig is what an MCP client needs in order to use the deployments, or "" if there are none.
func clientConfig(cfg *config.Config) string {
	var servers []string
	for _, workspace := range cfg.Workspaces {
		for _, d := range workspace.Deployments {
			headers := ""
			if d.RequireToken {
				headers = fmt.Sprintf(`, "headers": {%q: "YOUR_AGENT_TOKEN"}`, mcp.TokenHeader)
			}
			servers = append(servers, fmt.Sprintf(`%q: {"type": "http", "url": %q%s}`, d.Name, cfg.Env.PublicURL+mcp.Path+"/"+d.Name, headers))
		}
	}
	if len(servers) == 0 {
		return ""
	}
	return "Add this to your MCP client's configuration:\n\n    {\"mcpServers\": {\n      " + strings.Join(servers, ",\n      ") + "\n    }}\n\n"
}

func toolsCommand() *cobra.Command {
	var flags deploymentFlags
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "List the tools of each OpenAPI deployment, and the operations that cannot be served",
		Long:  "List the tools of each OpenAPI deployment, and the operations that cannot be served.\nIt reads the configuration and needs no server.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := flags.load()
			if err != nil {
				return err
			}
			return listTools(cmd.OutOrStdout(), cfg)
		},
	}
	flags.addOpenAPI(cmd)
	return cmd
}

func listTools(out io.Writer, cfg *config.Config) error {
	var listing strings.Builder
	for _, workspace := range cfg.Workspaces {
		for _, d := range workspace.Deployments {
			if d.Document() == nil {
				continue
			}
			listDeployment(&listing, d.Name, mcp.Catalog(&d))
		}
	}
	if listing.Len() == 0 {
		return errors.New("no deployment has an OpenAPI file: pass --openapi, or set EARSHOT_CONFIG")
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, listing.String())
	return errors.Join(err, table.Flush())
}

// groupsShown is how many of a large list's groups are offered as filters.
const groupsShown = 15

func listDeployment(listing *strings.Builder, name string, catalog apitools.Catalog) {
	fmt.Fprintf(listing, "%s/%s: %d tools, and give_feedback\n", mcp.Path, name, len(catalog.Tools))
	for _, t := range catalog.Tools {
		fmt.Fprintf(listing, "  %s\t%s %s", t.Definition.Name, t.Method, t.Path)
		if t.FullName != t.Definition.Name {
			fmt.Fprintf(listing, " (in full: %s)", t.FullName)
		}
		listing.WriteString("\n")
	}
	for _, note := range catalog.Notes {
		fmt.Fprintf(listing, "  Note: %s\n", note)
	}
	fmt.Fprintf(listing, "  Size: %s\n", catalog.Size())
	warnings := catalog.Warnings(name)
	for _, warning := range warnings {
		fmt.Fprintf(listing, "  Warning: %s\n    %s\n", warning.Detail, warning.Fix)
	}
	if len(warnings) == 0 {
		return
	}
	groups := catalog.Groups()
	fmt.Fprintf(listing, "  The largest of %d groups, as filters for include or exclude (flags: --include, --exclude):\n",
		len(groups))
	for _, group := range groups[:min(len(groups), groupsShown)] {
		fmt.Fprintf(listing, "    %s\t%d tools\t%s\n", group.Selector, group.Tools, group.Size)
	}
}
