package main

import (
	"context"
	"os"
	"runtime"
)

// Headroom is how much more garbage may gather between collections than Go would allow. Earshot's own heap
// is so small that it would otherwise be collected dozens of times a second under load.
const (
	headroom         = 24 << 20
	temporalHeadroom = 128 << 20
)

// keepHeadroom holds a block that is never written, so it counts towards the collector's goal but takes no
// memory. Unlike a higher GOGC or a memory limit, its cost stays the same however large the heap grows.
func (s *server) keepHeadroom(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	size := headroom
	if s.role != roleAPI && s.cfg.Get().Env.Temporal.Address == "" {
		size = temporalHeadroom
	}
	block := make([]byte, size)
	<-ctx.Done()
	runtime.KeepAlive(block)
}
