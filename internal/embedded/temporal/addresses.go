package temporal

import (
	"cmp"
	"fmt"
	"net"

	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
)

const anyLoopbackPort = "127.0.0.1:0"

// addresses says where each of Temporal's services listens.
type addresses map[primitives.ServiceName]*net.TCPAddr

// chooseAddresses tries each port first, because Temporal ends the process when it cannot listen.
func chooseAddresses(frontend string) (addresses, error) {
	chosen := addresses{}
	for _, service := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		wanted := anyLoopbackPort
		if service == primitives.FrontendService {
			wanted = cmp.Or(frontend, wanted)
		}
		listener, err := listenOnLoopback(wanted)
		if err != nil {
			return nil, err
		}
		// Each stays open until all are chosen, so that no port is given twice.
		defer func() { _ = listener.Close() }()
		chosen[service] = listener.Addr().(*net.TCPAddr)
	}
	return chosen, nil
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
