package domain

import (
	"errors"
	"net/netip"
	"strings"
)

// Source is who is counted and limited: "token:ID", "customer:ID" or "ip:ADDRESS".
type Source string

// BlockedReason is what the receipts of a blocked source say.
const BlockedReason = "Reports from this source are not accepted."

// TokenSource is the source of a verified agent.
func TokenSource(tokenID string) Source { return Source("token:" + tokenID) }

// CustomerSource is the source that a trusted proxy named.
func CustomerSource(id string) Source { return Source("customer:" + id) }

// AddressSource is the source of an anonymous client. One IPv6 subscriber holds a whole /64.
func AddressSource(addr netip.Addr) Source {
	addr = addr.Unmap().WithZone("")
	if addr.Is6() {
		return Source("ip:" + netip.PrefixFrom(addr, 64).Masked().String())
	}
	return Source("ip:" + addr.String())
}

// ParseSource reads a source as an operator writes it. A bare address or token id will do.
func ParseSource(text string) (Source, error) {
	text = strings.TrimSpace(text)
	kind, id, _ := strings.Cut(text, ":")
	switch kind = strings.ToLower(kind); {
	case kind == "customer" && id != "":
		return CustomerSource(strings.TrimSpace(id)), nil
	case kind == "ip" || kind == "token":
		text = id
	}
	if text = strings.ToLower(text); IsID(TokenPrefix, text) {
		return TokenSource(text), nil
	}
	addr, err := netip.ParseAddr(strings.Trim(strings.TrimSuffix(text, "/64"), "[]"))
	if err != nil {
		return "", errors.New("must be an address, token:ID or customer:ID")
	}
	return AddressSource(addr), nil
}

// Verified reports whether the source showed an agent token.
func (s Source) Verified() bool { return strings.HasPrefix(string(s), "token:") }

// Customer returns the customer id, if the source is one.
func (s Source) Customer() (string, bool) { return strings.CutPrefix(string(s), "customer:") }

// Addr returns the client address, or the first address of its /64, if the source is one.
func (s Source) Addr() (netip.Addr, bool) {
	text, ok := strings.CutPrefix(string(s), "ip:")
	addr, err := netip.ParseAddr(strings.TrimSuffix(text, "/64"))
	return addr, ok && err == nil
}

// Party is the source as it counts towards "several sources": a /48 is free to get, so it is one.
func (s Source) Party() string {
	if addr, ok := s.Addr(); ok && addr.Is6() {
		return "ip:" + netip.PrefixFrom(addr, 48).Masked().String()
	}
	return string(s)
}
