package httpx

import (
	"crypto/sha256"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"earshot/internal/config"
	"earshot/internal/domain"
	"earshot/internal/intake/customer"
)

// key stands for an installation's key.
type key string

func (k key) Sign(purpose string, data []byte) []byte {
	sum := sha256.Sum256(append([]byte(string(k)+purpose), data...))
	return sum[:]
}

func sourceOf(peer string, header http.Header) domain.Source {
	cfg := config.Default()
	cfg.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	cfg.SourceHeader = "x-customer-id"
	cfg.Redact.Patterns = []string{`acme_live_\w+`}
	return Source(&http.Request{RemoteAddr: peer, Header: header}, cfg, key("one"))
}

func TestForwardedAddresses(t *testing.T) {
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      domain.Source
	}{
		{"192.0.2.1:5", []string{"203.0.113.9"}, "ip:192.0.2.1"},
		{"[2001:db8:1:2:3::4]:5", nil, "ip:2001:db8:1:2::/64"},
		{"10.0.0.1:5", nil, "ip:10.0.0.1"},
		{"[::ffff:10.0.0.1]:5", []string{"203.0.113.9"}, "ip:203.0.113.9"},
		{"10.0.0.1:5", []string{"198.51.100.7, 203.0.113.9 ,10.0.0.2"}, "ip:203.0.113.9"},
		{"10.0.0.1:5", []string{"198.51.100.7", "203.0.113.9:4711"}, "ip:203.0.113.9"},
		{"10.0.0.1:5", []string{"[2001:db8::1]"}, "ip:2001:db8::/64"},
		{"10.0.0.1:5", []string{"198.51.100.7, unknown"}, "ip:10.0.0.1"},
	} {
		assert.Equal(t, c.want, sourceOf(c.peer, http.Header{"X-Forwarded-For": c.forwarded}), c)
	}
}

func TestCustomerIDs(t *testing.T) {
	named := func(ids ...string) http.Header { return http.Header{"X-Customer-Id": ids} }
	assert.EqualValues(t, "ip:192.0.2.1", sourceOf("192.0.2.1:5", named("cus_1")), "only a trusted proxy names customers")
	assert.EqualValues(t, "customer:cus_1", sourceOf("10.0.0.1:5", named("forged", " cus_1 ")))
	assert.EqualValues(t, "ip:10.0.0.1", sourceOf("10.0.0.1:5", named(" ")))

	seen := map[domain.Source]bool{}
	for _, id := range []string{"ann@example.com", "bob@example.com", "acme_live_abc", "Ann Example", "\xff"} {
		source := sourceOf("10.0.0.1:5", named(id))
		assert.Regexp(t, `^customer:hmac-[0-9a-f]{24}$`, source)
		assert.Equal(t, source, sourceOf("10.0.0.2:6", named(id)))
		assert.NotEqual(t, source, customer.Stored(domain.CustomerSource(id), []string{`acme_live_\w+`}, key("another")), "the hash is keyed")
		assert.False(t, seen[source])
		seen[source] = true
	}
}
