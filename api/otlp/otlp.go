// Package otlp takes an API's traces by OTLP over HTTP, as the OpenTelemetry protocol's specification describes it.
package otlp

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"earshot/api/httpx"
	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/spans"
	"earshot/internal/metrics"
)

// TracesPath is where exporters post. They add /v1/traces to the endpoint that they are given.
const TracesPath = "/otlp/v1/traces"

const (
	// maxBodyBytes holds for a body as it is sent, and again once it is decompressed.
	maxBodyBytes = 16 << 20
	// atOnce is how many requests are handled at a time, so that one is decoded while another is stored. It bounds
	// the memory and the connections to Postgres that spans can take from reports.
	atOnce = 2
	// slotWait is how long a request waits to be one of those.
	slotWait = 2 * time.Second
)

type handler struct {
	spans    *spans.Service
	tokens   *auth.Service
	slots    *semaphore.Weighted
	warnings rate.Sometimes
	// decoding keeps spans to one core.
	decoding sync.Mutex
}

// Register adds the route.
func Register(e *echo.Echo, service *spans.Service, tokens *auth.Service) {
	h := &handler{
		spans: service, tokens: tokens, slots: semaphore.NewWeighted(atOnce),
		warnings: rate.Sometimes{Interval: 10 * time.Second},
	}
	e.POST(TracesPath, h.serve)
}

func (h *handler) serve(c echo.Context) error {
	format, known := formatOf(c.Request())
	response, err := h.export(c, format, known)
	if err == nil {
		return format.reply(c, http.StatusOK, response)
	}
	refusal := httpx.AnswerFor(err)
	if refusal == nil {
		if !errors.Is(err, context.Canceled) {
			h.warnings.Do(func() { slog.Warn("spans are not being stored", "error", err) })
		}
		refusal = httpx.Unavailable("Earshot could not store the spans. Send them again.")
	}
	httpx.DiscardBody(c, maxBodyBytes)
	return format.refuse(c, refusal)
}

func (h *handler) export(c echo.Context, f format, known bool) (*collectorpb.ExportTraceServiceResponse, error) {
	ctx := c.Request().Context()
	token, _ := httpx.Bearer(c.Request())
	server, err := httpx.TokenHolder(ctx, h.tokens.Server, token)
	if errors.Is(err, auth.ErrUnauthorized) {
		return nil, httpx.Unauthorized("Send a token of the role service, as Authorization: Bearer TOKEN.")
	}
	if err != nil {
		return nil, err
	}
	if !known {
		return nil, unsupported("Content-Type must be application/x-protobuf or application/json. OTLP over gRPC is not served.")
	}
	httpx.ChargeBody(c, httpx.Spans, domain.TokenSource(server.ID))
	body, compressed, err := readBody(c)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, slotWait)
	defer cancel()
	if h.slots.Acquire(waiting, 1) != nil {
		return nil, httpx.Unavailable("Spans are arriving faster than Earshot can take them. Nothing was stored; send them again.")
	}
	defer h.slots.Release(1)
	return h.take(ctx, server.Workspace, f, body, compressed)
}

func (h *handler) take(
	ctx context.Context, workspace string, f format, body []byte, compressed bool,
) (*collectorpb.ExportTraceServiceResponse, error) {
	batch, err := h.spans.NewBatch(workspace)
	if err != nil {
		return nil, httpx.Forbidden("Nothing was stored: " + err.Error() + ".")
	}
	d := decoder{add: batch.Add}
	if err := h.decode(&d, f, body, compressed); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, intake.StoreTimeout)
	defer cancel()
	if err := batch.Commit(ctx); err != nil {
		return nil, err
	}
	metrics.Spans.WithLabelValues("counted").Add(float64(batch.Counted - batch.Unstored))
	metrics.Spans.WithLabelValues("over_limit").Add(float64(batch.Unstored))
	metrics.Spans.WithLabelValues("rejected").Add(float64(d.rejected))
	metrics.Spans.WithLabelValues("ignored").Add(float64(d.seen - d.rejected - batch.Counted))
	return responseFor(&d, batch.Unstored), nil
}

func (h *handler) decode(d *decoder, f format, body []byte, compressed bool) (err error) {
	h.decoding.Lock()
	defer h.decoding.Unlock()
	if compressed {
		if body, err = gunzip(body); err != nil {
			return err
		}
	}
	return d.decode(f, body)
}

func responseFor(d *decoder, unstored int) *collectorpb.ExportTraceServiceResponse {
	var notes []string
	if d.rejected > 0 {
		notes = append(notes, fmt.Sprintf("Span %d of the request was rejected: %v.", d.firstRejected, d.firstCause))
	}
	if unstored > 0 {
		notes = append(notes, fmt.Sprintf("%d failures are past the rate at which they are stored, and were only counted.", unstored))
	}
	response := &collectorpb.ExportTraceServiceResponse{}
	if len(notes) > 0 {
		response.PartialSuccess = &collectorpb.ExportTracePartialSuccess{
			RejectedSpans: int64(d.rejected), ErrorMessage: strings.Join(notes, " "),
		}
	}
	return response
}

// readBody leaves the body compressed, since it has yet to wait for a slot.
func readBody(c echo.Context) (body []byte, compressed bool, err error) {
	header := c.Request().Header
	switch strings.ToLower(strings.TrimSpace(header.Get(echo.HeaderContentEncoding))) {
	case "gzip", "x-gzip":
		compressed = true
	case "", "identity", "none":
	default:
		return nil, false, unsupported("Content-Encoding must be gzip, or left out.")
	}
	header.Del(echo.HeaderContentEncoding)
	body, err = httpx.ReadBody(c, maxBodyBytes)
	return body, compressed, err
}

func gunzip(compressed []byte) (body []byte, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(reader, maxBodyBytes+1))
	}
	if err != nil {
		return nil, malformed("gzip", err)
	}
	if len(body) > maxBodyBytes {
		return nil, tooLarge("The body must be at most %d bytes once it is decompressed.", maxBodyBytes)
	}
	return body, nil
}
