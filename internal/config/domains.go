package config

import (
	"net"
	"strings"
)

// Host reduces a domain, as an agent or an operator writes it, to its lower-case name: no scheme,
// user, port, path or trailing dot.
func Host(subject string) string {
	host := strings.ToLower(strings.TrimSpace(subject))
	if _, rest, ok := strings.Cut(host, "://"); ok {
		host = rest
	}
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if strings.Contains(host, ":") {
		if name, _, err := net.SplitHostPort(host); err == nil {
			host = name
		}
	}
	return strings.TrimSuffix(strings.Trim(host, "[]"), ".")
}

// Covers reports whether a configured domain names a Host. "*.acme.example" covers subdomains at any
// depth, but not "acme.example" itself.
func Covers(pattern, host string) bool {
	if suffix, ok := strings.CutPrefix(pattern, "*"); ok {
		return strings.HasSuffix(host, suffix)
	}
	return pattern == host
}

func (l *loader) checkDomains(key string, domains []string) {
	for i := range domains {
		domains[i] = Host(domains[i])
		name := strings.TrimPrefix(domains[i], "*.")
		if domains[i] != "*" && (name == "" || strings.ContainsAny(name, "*,")) {
			l.fault(item(key, i), "must be one name, such as api.acme.example or *.acme.example")
		}
	}
}
