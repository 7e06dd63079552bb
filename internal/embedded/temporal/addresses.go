package temporal

import (
	"fmt"
	"net"

	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/testing/freeport"
)

// addresses says where each of Temporal's services listens.
type addresses map[primitives.ServiceName]*net.TCPAddr

// chooseAddresses finds a port for each service. Temporal takes no listener, and ends the process when it
// cannot make one, so the system must keep each port from everyone else meanwhile, which freeport sees to.
func chooseAddresses(frontend string) (addresses, error) {
	chosen := addresses{}
	if frontend != "" {
		// Holding the port keeps it from being chosen for another service.
		listener, err := listenOnLoopback(frontend)
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		chosen[primitives.FrontendService] = listener.Addr().(*net.TCPAddr)
	}
	for _, service := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		if chosen[service] == nil {
			chosen[service] = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: freeport.MustGetFreePort()}
		}
	}
	return chosen, nil
}

func listenOnLoopback(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("read the address: %w", err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("address %s is not on loopback", address)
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
