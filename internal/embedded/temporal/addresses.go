package temporal

import (
	"fmt"
	"math/rand/v2"
	"net"

	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
)

// Ports are chosen below the range that systems give to outgoing connections. Otherwise one of those,
// even Temporal's own, could take a port between its choice and its use.
const firstPort, ports, portTries = 20_000, 12_000, 100

// addresses says where each of Temporal's services listens.
type addresses map[primitives.ServiceName]*net.TCPAddr

// chooseAddresses tries each port first, because Temporal ends the process when it cannot listen.
func chooseAddresses(frontend string) (addresses, error) {
	chosen := addresses{}
	for _, service := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		listen := listenOnFreePort
		if service == primitives.FrontendService && frontend != "" {
			listen = func() (*net.TCPListener, error) { return listenOnLoopback(frontend) }
		}
		listener, err := listen()
		if err != nil {
			return nil, err
		}
		// Each stays open until all are chosen, so that no port is given twice.
		defer func() { _ = listener.Close() }()
		chosen[service] = listener.Addr().(*net.TCPAddr)
	}
	return chosen, nil
}

func listenOnFreePort() (listener *net.TCPListener, err error) {
	for range portTries {
		if listener, err = listenOnLoopback(fmt.Sprintf("127.0.0.1:%d", firstPort+rand.IntN(ports))); err == nil {
			break
		}
	}
	return listener, err
}

func listenOnLoopback(address string) (*net.TCPListener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("read the address: %w", err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("address %s is not on loopback, and the server has no authentication", address)
	}
	return net.ListenTCP("tcp", resolved)
}

func (a addresses) hosts() map[primitives.ServiceName]static.Hosts {
	hosts := map[primitives.ServiceName]static.Hosts{}
	for service, address := range a {
		hosts[service] = static.SingleLocalHost(address.String())
	}
	return hosts
}
