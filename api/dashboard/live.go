package dashboard

import (
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"earshot/internal/auth"
	"earshot/internal/domain"
	"earshot/internal/store/notify"
)

const (
	// liveGap is the least time between two signals: workspaces can change hundreds of times a second.
	liveGap = time.Second
	// liveHeartbeat keeps proxies from closing a quiet stream, and has pages pick up what notifies nobody, such as a delivery's state.
	liveHeartbeat = 15 * time.Second
)

// stream tells a page when to look again. It carries no data, so the page's own request decides what is seen.
func (d *dashboard) stream(c echo.Context, who auth.Principal) error {
	topics := []string{notify.Workspace(domain.AllWorkspaces), notify.Tokens}
	for _, name := range d.workspaces(who, domain.RoleViewer) {
		topics = append(topics, notify.Workspace(name))
	}
	woken, cancel := d.Hub.Subscribe(topics...)
	defer cancel()

	w := c.Response()
	w.Header().Set(echo.HeaderContentType, "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	w.WriteHeader(http.StatusOK)
	// The first signal covers what changed between the page and its stream.
	for signedIn := true; ; {
		_, _ = io.WriteString(w, "data: changed\n\n") // A failure ends the request's context.
		w.Flush()
		if !signedIn || !d.wait(c, nil, liveGap) || !d.wait(c, woken, liveHeartbeat) {
			return nil
		}
		_, err := d.principal(c)
		signedIn = err == nil
	}
}

// wait reports false when the stream should end instead.
func (d *dashboard) wait(c echo.Context, woken <-chan struct{}, longest time.Duration) bool {
	select {
	case <-woken:
	case <-time.After(longest):
	case <-c.Request().Context().Done():
		return false
	case <-d.stopping:
		return false
	}
	return true
}
