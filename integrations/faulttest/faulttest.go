// Package faulttest makes a stand-in HTTP server fail on demand.
package faulttest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// Fault replaces the answer to a request.
type Fault struct {
	// Status and Header are the answer. With no status, the connection is dropped.
	Status int
	Header http.Header
	// Act has the request take effect all the same.
	Act bool
	// Stall delays the answer, until the client gives up at the latest.
	Stall time.Duration
	// Times is how many requests fail. 0 means all, until the fault is cleared.
	Times int
}

// Injector holds at most one fault. Its zero value has none.
type Injector struct {
	mu    sync.Mutex
	fault *Fault
}

// Inject replaces any earlier fault.
func (i *Injector) Inject(fault Fault) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.fault = &fault
}

// ClearFaults lets every request through again.
func (i *Injector) ClearFaults() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.fault = nil
}

func (i *Injector) next() (Fault, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.fault == nil {
		return Fault{}, false
	}
	fault := *i.fault
	if fault.Times == 1 {
		i.fault = nil
	} else if fault.Times > 1 {
		i.fault.Times--
	}
	return fault, true
}

// Wrap puts the injector in front of a handler.
func (i *Injector) Wrap(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fault, failing := i.next()
		if !failing {
			handler.ServeHTTP(w, r)
			return
		}
		if fault.Act {
			handler.ServeHTTP(httptest.NewRecorder(), r)
		}
		select {
		case <-r.Context().Done():
		case <-time.After(fault.Stall):
		}
		if fault.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		maps.Copy(w.Header(), fault.Header)
		w.WriteHeader(fault.Status)
	})
}
