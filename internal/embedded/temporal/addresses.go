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
func chooseAddresses(frontend string) (_ addresses, err error) {
	chosen := addresses{}
	for _, service := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		chosen[service] = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: freeport.MustGetFreePort()}
	}
	if frontend != "" {
		chosen[primitives.FrontendService], err = checkAddress(frontend)
	}
	return chosen, err
}

// checkAddress makes sure that an address is on loopback and free.
func checkAddress(address string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("read the address: %w", err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("address %s is not on loopback, and the server has no authentication", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func (a addresses) hosts() map[primitives.ServiceName]static.Hosts {
	hosts := map[primitives.ServiceName]static.Hosts{}
	for service, address := range a {
		hosts[service] = static.SingleLocalHost(address.String())
	}
	return hosts
}
