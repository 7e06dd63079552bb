package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALinkNeedsAnIDAfterItsHost(t *testing.T) {
	for _, link := range []string{
		"https://logs.example/", "https://{request_id}.example/", "https://logs.example{trace_id}", "javascript:{request_id}",
		"logs.example/{request_id}", "https://logs.example:{request_id}x/",
	} {
		assert.Len(t, faultsOf(t, withFile(t, `workspaces: {traces: {link: "`+link+`"}}`)), 1, link)
	}
	traces := load(t, `workspaces: {traces: {link: "https://logs.example/#/trace/{trace_id}?find={request_id}"}}`).Workspaces[0].Traces
	assert.Equal(t, "https://logs.example/#/trace/5b8e?find=a%26b", traces.LinkTo("a&b", "5b8e"))
	assert.Empty(t, traces.LinkTo("a", ""))
}
