package agent

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"earshot/api/httpx"
	"earshot/internal/domain"
	"earshot/internal/intake"
	"earshot/internal/intake/protocol"
)

type receiptEnvelope[T any] struct {
	Receipt T `json:"receipt"`
}

type dataEnvelope[T any] struct {
	Data T `json:"data"`
}

type observationAccepted struct {
	ID            string               `json:"id"`
	ObservationID string               `json:"observation_id"`
	Status        domain.ReceiptStatus `json:"status"`
}

type feedbackAccepted struct {
	ID          string               `json:"id"`
	FeedbackID  string               `json:"feedback_id"`
	Status      domain.ReceiptStatus `json:"status"`
	EvidenceIDs []string             `json:"evidence_ids"`
}

type feedbackAwaited struct {
	domain.Receipt
	EvidenceIDs []string `json:"evidence_ids"`
}

func (h *handlers) submitObservation(c echo.Context) error {
	accepted, err := h.submit(c, &intake.Request{Observation: true}, protocol.ParseObservation)
	if err != nil {
		return err
	}
	return created(c, observationAccepted{ID: accepted.ReceiptID, ObservationID: accepted.ID, Status: domain.ReceiptAccepted})
}

func (h *handlers) submitFeedback(c echo.Context) error {
	wait, err := waitParam(c)
	if err != nil {
		return err
	}
	var req intake.Request
	accepted, err := h.submit(c, &req, protocol.ParseFeedback)
	if err != nil {
		return err
	}
	if wait > 0 {
		wait, done := h.intake.ReserveWait(req.Source, wait)
		defer done()
		// The report is stored, so the answer is 201 even if its receipt cannot be read now.
		if receipt, err := h.intake.Await(c.Request().Context(), accepted.ReceiptID, wait, intake.Triaged); err == nil {
			return created(c, feedbackAwaited{receipt, accepted.EvidenceIDs})
		}
	}
	return created(c, feedbackAccepted{
		ID: accepted.ReceiptID, FeedbackID: accepted.ID, Status: domain.ReceiptAccepted, EvidenceIDs: accepted.EvidenceIDs,
	})
}

func created[T any](c echo.Context, receipt T) error {
	return c.JSON(http.StatusCreated, receiptEnvelope[T]{receipt})
}

// submit fills in the request as it reads it.
func (h *handlers) submit(c echo.Context, req *intake.Request, parse func([]byte) (domain.Submission, error)) (accepted intake.Accepted, err error) {
	r := c.Request()
	req.Via, req.IdempotencyKey = domain.ViaHTTP, strings.Trim(r.Header.Get("Idempotency-Key"), `" `)
	if req.Source, req.Origin, err = h.caller(r); err != nil {
		return accepted, err
	}
	if req.Source == "" {
		return accepted, protocol.Invalid(customerHeader, protocol.CodeRequired,
			"is required with a service token: this header names the customer that the report is for")
	}
	req.ShowedToken = req.Origin != ""
	httpx.ChargeBody(c, httpx.Reports, req.Source)
	if err := h.intake.Admit(r.Context(), *req, r.ContentLength); err != nil {
		httpx.DiscardBody(c, protocol.MaxBodyBytes)
		return accepted, err
	}
	body, err := httpx.ReadBody(c, protocol.MaxBodyBytes)
	if err != nil {
		return accepted, err
	}
	if req.Submission, err = parse(body); err != nil {
		return accepted, err
	}
	if accepted, err = h.intake.Submit(r.Context(), *req); err != nil {
		return accepted, err
	}
	c.Response().Header().Set(echo.HeaderLocation, protocol.ReceiptsPath+"/"+accepted.ReceiptID)
	return accepted, nil
}

func (h *handlers) attach(c echo.Context) error {
	source, _, err := h.caller(c.Request())
	if err != nil {
		return err
	}
	httpx.ChargeBody(c, httpx.Reports, source)
	body, err := httpx.ReadBody(c, protocol.MaxBodyBytes)
	if err != nil {
		return err
	}
	attached, err := h.intake.AttachJSON(c.Request().Context(), c.Param("id"), body)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, dataEnvelope[intake.Attached]{attached})
}
