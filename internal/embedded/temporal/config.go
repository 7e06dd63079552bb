package temporal

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/iancoleman/strcase"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	dc "go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/primitives"
)

const (
	clusterName = "earshot"
	// historyShards cannot change once a database holds workflows.
	historyShards = 4
)

// configure chooses the ports and, with files, keeps the frontend's there and turns on mutual TLS.
func configure(database *pgx.ConnConfig, opts Options) (*config.Config, addresses, error) {
	if opts.Files == "" {
		chosen, err := chooseAddresses(opts.Address)
		if err != nil {
			return nil, nil, err
		}
		return staticConfig(database, chosen), chosen, nil
	}
	if err := opts.Files.ensureKeys(); err != nil {
		return nil, nil, fmt.Errorf("keep its keys in EARSHOT_DATA_DIR: %w", err)
	}
	last, err := opts.Files.Client(opts.Namespace)
	chosen, taken := chooseAddresses(last.Address)
	if err != nil || taken != nil {
		if chosen, err = chooseAddresses(""); err != nil {
			return nil, nil, err
		}
		err = os.WriteFile(opts.Files.address(), []byte(chosen[primitives.FrontendService].String()+"\n"), 0o600)
	}
	if taken != nil {
		opts.Logger.Warn("the embedded Temporal has a new address; run `earshot temporal env` again", "cause", taken)
	}
	settings := staticConfig(database, chosen)
	settings.Global.TLS = opts.Files.tls()
	return settings, chosen, err
}

func staticConfig(database *pgx.ConnConfig, addresses addresses) *config.Config {
	frontend := addresses[primitives.FrontendService].String()
	services := map[string]config.Service{}
	for name, address := range addresses {
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: address.Port, BindOnIP: address.IP.String()}}
	}
	return &config.Config{
		Services:     services,
		PublicClient: config.PublicClient{HostPort: frontend},
		Persistence: config.Persistence{
			DefaultStore:     mainStore.schema,
			VisibilityStore:  visibilityStore.schema,
			NumHistoryShards: historyShards,
			DataStores: map[string]config.DataStore{
				mainStore.schema:       mainStore.config(database),
				visibilityStore.schema: visibilityStore.config(database),
			},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
			},
		},
	}
}

// config connects with Earshot's own parsed settings, so sockets, TLS and host lists all behave the same.
func (s store) config(database *pgx.ConnConfig) config.DataStore {
	return config.DataStore{SQL: &config.SQL{
		PluginName:      s.plugin,
		DatabaseName:    s.schema,
		ConnectAddr:     database.Host,
		ConnectProtocol: "tcp",
		Connect: func(*config.SQL) (*sqlx.DB, error) {
			db := sqlx.NewDb(stdlib.OpenDB(*database, stdlib.OptionAfterConnect(s.prepare)), "pgx")
			db.MapperFunc(strcase.ToSnake)
			db.SetMaxOpenConns(s.connections)
			db.SetMaxIdleConns(s.connections)
			db.SetConnMaxIdleTime(time.Minute)
			return db, nil
		},
	}}
}

// prepare chooses the schema with a statement, since PgBouncer refuses search_path as a start-up parameter.
func (s store) prepare(ctx context.Context, conn *pgx.Conn) error {
	// Temporal's own pgx driver stores durations as integers too.
	conn.TypeMap().RegisterDefaultPgType(time.Duration(0), "int8")
	conn.TypeMap().RegisterDefaultPgType((*time.Duration)(nil), "int8")
	_, err := conn.Exec(ctx, "SET search_path = "+s.schema)
	return err
}

func dynamicConfig() dc.StaticClient {
	// Earshot's dispatcher bounds the load, so Temporal's own limits would only add retries.
	const unlimited = 1_000_000
	const taskWorkers = 32
	return dc.StaticClient{
		dc.EnableEagerWorkflowStart.Key():            true,
		dc.EnableActivityEagerExecution.Key():        true,
		dc.MatchingNumTaskqueueReadPartitions.Key():  1,
		dc.MatchingNumTaskqueueWritePartitions.Key(): 1,

		dc.FrontendRPS.Key():                                  unlimited,
		dc.FrontendMaxNamespaceRPSPerInstance.Key():           unlimited,
		dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): unlimited,
		dc.FrontendPersistenceMaxQPS.Key():                    unlimited,
		dc.HistoryRPS.Key():                                   unlimited,
		dc.HistoryPersistenceMaxQPS.Key():                     unlimited,
		dc.MatchingRPS.Key():                                  unlimited,
		dc.MatchingPersistenceMaxQPS.Key():                    unlimited,

		// Most workflows end within a second, and are then listed with one write and not two.
		dc.VisibilityProcessorMaxPollRPS.Key(): 1,
		dc.VisibilityTaskBatchSize.Key():       1000,

		// A first start waits for every service to learn of the search attributes.
		dc.NamespaceCacheRefreshInterval.Key(): 400 * time.Millisecond,

		// The defaults suit a dedicated host: 128,000 cached workflows and 512 workers a queue. A workflow takes two
		// places in the cache, and Temporal reads it again ten seconds after its last task, so this covers 200 a second.
		dc.HistoryCacheHostLevelMaxSize.Key():                        4096,
		dc.EventsHostLevelCacheMaxSizeBytes.Key():                    8 << 20,
		dc.TransferProcessorSchedulerWorkerCount.Key():               taskWorkers,
		dc.TimerProcessorSchedulerWorkerCount.Key():                  taskWorkers,
		dc.VisibilityProcessorSchedulerWorkerCount.Key():             taskWorkers,
		dc.ReplicationProcessorSchedulerWorkerCount.Key():            1,
		dc.ReplicationLowPriorityProcessorSchedulerWorkerCount.Key(): 1,

		// The version check would call Temporal's makers.
		dc.EnableServerVersionCheck.Key():      false,
		dc.EnableParentClosePolicyWorker.Key(): false,
		dc.TaskQueueScannerEnabled.Key():       false,
		dc.HistoryScannerEnabled.Key():         false,
		dc.EnableBatcherNamespace.Key():        false,
		dc.FrontendEnableBatcher.Key():         false,
	}
}
