package config

import (
	"errors"
	"math"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"time"
)

var (
	prefixType   = reflect.TypeFor[netip.Prefix]()
	durationType = reflect.TypeFor[time.Duration]()
)

func parseScalar(text string, t reflect.Type) (any, error) {
	switch {
	case t == prefixType:
		return parsePrefix(text)
	case t == durationType:
		return parseDuration(text)
	case t.Kind() == reflect.String:
		return text, nil
	case t.Kind() == reflect.Bool:
		return parseBool(text)
	case t.Kind() == reflect.Float64:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) {
			return nil, errors.New("must be a number, such as 0.5")
		}
		return n, nil
	default:
		n, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 31)
		if err != nil {
			return nil, errors.New("must be a whole number from 0 to 2147483647")
		}
		return n, nil
	}
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

// parseDuration takes Go's durations, and whole days.
func parseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("must be a duration with its unit, such as 500ms, 30s, 10m, 72h or 7d")
	}
	return d, nil
}

// parsePrefix takes a lone address for a network of one.
func parsePrefix(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		addr = addr.Unmap()
		return netip.PrefixFrom(addr, addr.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, errors.New("must be an address or a network, such as 203.0.113.0/24")
	}
	return prefix.Masked(), nil
}
