// Package temporal runs the real Temporal server inside the process, on loopback, stored in Earshot's database.
//
// Every port demands a certificate from the data directory, so other users of the machine cannot call it.
// It serves no HTTP that a web page could reach, and refuses the administrative APIs.
package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/api"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"google.golang.org/protobuf/types/known/durationpb"
)

// retention is the shortest that Temporal recommends. Earshot's own tables are the lasting record.
const retention = 24 * time.Hour

// Options configure the server.
type Options struct {
	DatabaseURL string
	// Files keeps the address and keys. Without it the server lets anyone in, which suits only tests.
	Files Files
	// Namespace is registered if it is missing. It defaults to "default".
	Namespace string
	// Address is the frontend's loopback address, for a server without Files. It defaults to a free port.
	Address string
	// Logger gets the server's errors. Its warnings go out at debug level.
	Logger *slog.Logger
}

// Server is a running Temporal server.
type Server struct {
	address string
	stop    func() error
}

// Start sets up or upgrades Temporal's schemas, and returns once the namespace is ready for workflows.
// It returns ErrAlreadyRunning if another process runs a server on the database. The context bounds only the start.
func Start(ctx context.Context, opts Options) (*Server, error) {
	opts.Namespace = cmp.Or(opts.Namespace, client.DefaultNamespace)
	opts.Logger = cmp.Or(opts.Logger, slog.Default()).With("component", "temporal")
	server, err := start(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("start the embedded Temporal: %w", err)
	}
	return server, nil
}

func start(ctx context.Context, opts Options) (*Server, error) {
	// The pool's parser also accepts the pool_ settings that the URL may carry.
	database, err := pgxpool.ParseConfig(opts.DatabaseURL)
	if err != nil {
		return nil, fmt.Errorf("read the database URL: %w", err)
	}
	conn, err := acquireLock(ctx, database.ConnConfig)
	if err != nil {
		return nil, err
	}
	if err := upgradeSchemas(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	release := holdLock(conn, opts.Logger)

	settings, addresses, err := configure(database.ConnConfig, opts)
	if err != nil {
		release()
		return nil, err
	}
	logger := &serverLogger{log: opts.Logger}
	services, err := temporal.NewServer(
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithConfig(settings),
		// Fixed membership means that a killed server leaves no peers to wait for.
		temporal.WithStaticHosts(addresses.hosts()),
		temporal.WithDynamicConfigClient(dynamicConfig()),
		temporal.WithLogger(logger),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(workflowsOnly{}),
	)
	if err != nil {
		release()
		return nil, err
	}
	s := &Server{address: addresses[primitives.FrontendService].String(), stop: sync.OnceValue(func() error {
		defer release()
		logger.stopping.Store(true)
		return services.Stop()
	})}
	if err = services.Start(); err == nil {
		err = s.registerNamespace(ctx, opts)
	}
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Address is the frontend's host and port.
func (s *Server) Address() string { return s.address }

// Stop shuts the server down and frees the database for another. It may be called more than once.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) registerNamespace(ctx context.Context, opts Options) error {
	options := client.Options{HostPort: s.address, Logger: opts.Logger}
	if opts.Files != "" {
		env, err := opts.Files.Client(opts.Namespace)
		if err != nil {
			return err
		}
		if options.ConnectionOptions.TLS, err = env.TLS(); err != nil {
			return err
		}
	}
	namespaces, err := client.NewNamespaceClient(options)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer namespaces.Close()
	err = namespaces.Register(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace:                        opts.Namespace,
		WorkflowExecutionRetentionPeriod: durationpb.New(retention),
	})
	if _, exists := errors.AsType[*serviceerror.NamespaceAlreadyExists](err); err != nil && !exists {
		return fmt.Errorf("register namespace %q: %w", opts.Namespace, err)
	}
	return nil
}

// harmless are the operator's calls that Earshot's worker and Temporal's UI make.
var harmless = []string{"AddSearchAttributes", "ListSearchAttributes", "ListNexusEndpoints"}

// workflowsOnly refuses the APIs that could delete a namespace or make the server call other hosts.
type workflowsOnly struct{}

func (workflowsOnly) Authorize(_ context.Context, _ *authorization.Claims, call *authorization.CallTarget) (authorization.Result, error) {
	administrative := strings.HasPrefix(call.APIName, api.AdminServicePrefix) || strings.HasPrefix(call.APIName, api.OperatorServicePrefix)
	if administrative && !slices.Contains(harmless, strings.TrimPrefix(call.APIName, api.OperatorServicePrefix)) {
		return authorization.Result{Decision: authorization.DecisionDeny, Reason: "the embedded Temporal serves only workflows"}, nil
	}
	return authorization.Result{Decision: authorization.DecisionAllow}, nil
}
