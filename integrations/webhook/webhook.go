// Package webhook posts events that are signed by the Standard Webhooks specification.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"earshot/integrations/internal/outbound"
	"earshot/internal/domain"
)

const (
	// maxAnswer is how much of an answer is read, so that its connection can be used again.
	maxAnswer = 64 << 10
	// throttleWait is for a 429 that names no time.
	throttleWait = 5 * time.Second
)

// Endpoint receives events. Both of its fields are secrets.
type Endpoint struct {
	URL, Secret string
}

// Send posts an event. It fails with a *domain.Failure, which repeats nothing of the URL or of the answer.
func (e Endpoint) Send(ctx context.Context, event Event) error {
	request, err := e.request(ctx, event)
	if err != nil {
		return &domain.Failure{Class: domain.FailureOperator, Cause: "The webhook's url or secret cannot be used."}
	}
	response, err := outbound.Client.Do(request)
	if err != nil {
		return &domain.Failure{Class: domain.FailureUncertain, Cause: "The webhook's " + networkCause(err)}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // Only the status counts.
	return classify(response)
}

func (e Endpoint) request(ctx context.Context, event Event) (*http.Request, error) {
	body, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(e.Secret)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(event.ID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Earshot")
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// networkCause names a network error in fixed words, since the error quotes the URL.
func networkCause(err error) string {
	switch {
	case errors.As(err, new(*net.DNSError)):
		return "host was not found."
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "certificate is not trusted."
	case errors.Is(err, context.DeadlineExceeded):
		return "endpoint did not answer in time."
	}
	return "endpoint refused or dropped the connection."
}

func classify(response *http.Response) error {
	status, wait := response.StatusCode, outbound.RetryAfter(response.Header)
	failure := &domain.Failure{
		Class: domain.FailureOperator, Cause: fmt.Sprintf("The webhook's endpoint answered %d.", status),
	}
	switch class := status / 100; {
	case class == 2:
		return nil
	case status == http.StatusTooManyRequests && wait <= 0:
		failure.Class, failure.RetryAfter = domain.FailureThrottled, throttleWait
	case wait > 0 && (class == 5 || status == http.StatusTooManyRequests):
		failure.Class, failure.RetryAfter = domain.FailureThrottled, wait
	case class == 5 || status == http.StatusRequestTimeout:
		failure.Class = domain.FailureUncertain
	case class == 3:
		failure.Cause += " Earshot follows no redirect: put the final address in its url."
	default:
		failure.Cause += " Check its url, and that both sides have the same secret."
	}
	return failure
}
