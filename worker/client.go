package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/protobuf/types/known/durationpb"

	"earshot/internal/config"
)

// historyRetention is short because Postgres holds everything that lasts.
const historyRetention = 72 * time.Hour

// NewClient returns a client that connects when first used.
func NewClient(env config.TemporalEnv, logger *slog.Logger) (client.Client, error) {
	options := client.Options{HostPort: env.Address, Namespace: env.Namespace, Logger: log.NewStructuredLogger(logger)}
	// The messages hold a few ids, so compressing them costs more than sending them.
	options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{}
	options.ConnectionOptions.Authority = env.Authority
	options.ConnectionOptions.TLSDisabled = !env.UsesTLS()
	options.HeadersProvider = headers(env.Headers)
	if env.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(string(env.APIKey))
	}
	if env.UsesTLS() {
		var err error
		if options.ConnectionOptions.TLS, err = env.TLS(); err != nil {
			return nil, fmt.Errorf("read Temporal's certificates: %w", err)
		}
	}
	temporal, err := client.NewLazyClient(options)
	if err != nil {
		return nil, fmt.Errorf("set up the Temporal client: %w", err)
	}
	return temporal, nil
}

type headers map[string]config.Secret

func (h headers) GetHeaders(context.Context) (map[string]string, error) {
	plain := make(map[string]string, len(h))
	for name, value := range h {
		plain[name] = string(value)
	}
	return plain, nil
}

// describeNamespace shows that Temporal answers. Its health check would not do: Temporal Cloud refuses that to an
// API key, which is good for one namespace only.
func (w *Worker) describeNamespace(ctx context.Context) error {
	request := &workflowservice.DescribeNamespaceRequest{Namespace: w.namespace()}
	_, err := w.temporal.WorkflowService().DescribeNamespace(ctx, request)
	return err
}

// ensureNamespace creates the namespace on a new self-hosted cluster.
func (w *Worker) ensureNamespace(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	service, name := w.temporal.WorkflowService(), w.namespace()
	err := w.describeNamespace(ctx)
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); !missing {
		return err
	}
	if _, err := service.RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace: name, WorkflowExecutionRetentionPeriod: durationpb.New(historyRetention),
	}); err != nil {
		return fmt.Errorf("create the namespace %q, which EARSHOT_TEMPORAL_NAMESPACE names: %w", name, err)
	}
	return nil
}

func (w *Worker) namespace() string { return w.cfg.Get().Env.Temporal.Namespace }
