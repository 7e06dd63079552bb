package rig

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// claims keeps each claim's socket from being collected, and so closed.
var claims sync.Map

// FreeAddress returns a loopback address that nothing listens on, and that stays free while its server is
// stopped. It lies below the ports that the system gives out, and a UDP socket of the same number claims
// it against every other program that uses the rig, for as long as this one runs.
func FreeAddress() string {
	const first, span = 10_000, 20_000
	for {
		address := fmt.Sprintf("127.0.0.1:%d", first+rand.IntN(span))
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		claims.Store(address, claim)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}
