package config

import (
	"net/url"
	"strings"
)

// Traces says how a workspace's spans are read, and where people look a request up.
type Traces struct {
	// Link is a URL with {request_id} or {trace_id} in it.
	Link string `yaml:"link"`
	// These two name the attributes to read before the usual ones.
	RequestIDAttribute string `yaml:"request_id_attribute"`
	CustomerAttribute  string `yaml:"customer_attribute"`
}

// LinkTo returns the page of one request, or "" if there is no link or it needs an id that the request lacks.
func (t Traces) LinkTo(requestID, traceID string) string {
	link := t.Link
	for placeholder, id := range map[string]string{"{request_id}": requestID, "{trace_id}": traceID} {
		if id == "" && strings.Contains(link, placeholder) {
			return ""
		}
		link = strings.ReplaceAll(link, placeholder, url.QueryEscape(id))
	}
	return link
}

func (l *loader) checkTraces(key string, t Traces) {
	if t.Link == "" {
		return
	}
	// An agent may have chosen the id, so it must not choose the host.
	one, err := url.Parse(t.LinkTo("1", "1"))
	other, _ := url.Parse(t.LinkTo("2", "2"))
	if err != nil || one.Scheme != "http" && one.Scheme != "https" || one.Host == "" || one.Host != other.Host || *one == *other {
		l.fault(key+".link", "must be an http or https URL with {request_id} or {trace_id} after its host")
	}
}
