package main

import (
	"context"
	"os"
	"runtime"
)

// Headroom is how much more garbage may gather between collections than Go would allow. The API's heap
// is so small that it would otherwise be collected dozens of times a second under load.
const (
	apiHeadroom      = 24 << 20
	temporalHeadroom = 64 << 20
)

// keepHeadroom holds a block that is never written, so it counts towards the collector's goal but takes no
// memory. Unlike a higher GOGC or a memory limit, its cost stays the same however large the heap grows.
func (s *server) keepHeadroom(ctx context.Context) {
	var block []byte
	switch {
	case os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "":
	case s.role == roleAPI:
		block = make([]byte, apiHeadroom)
	case s.cfg.Get().Env.Temporal.Address == "":
		block = make([]byte, temporalHeadroom)
	}
	<-ctx.Done()
	runtime.KeepAlive(block)
}
