package config

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

var variable = regexp.MustCompile(`\$\{\w+\}`)

// Secret is text that prints as a placeholder. Convert it to a string to use it.
type Secret string

func (Secret) String() string { return "[secret]" }

// GoString hides the secret from %#v.
func (s Secret) GoString() string { return s.String() }

// MarshalText hides the secret from JSON and structured logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// fingerprint tells secrets apart, and is too short to give one away.
func (s Secret) fingerprint() string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:4])
}

// expand replaces each ${NAME} with that variable of the environment. It reports whether all were set.
func (l *loader) expand(key string, secret *Secret) bool {
	complete := true
	*secret = Secret(variable.ReplaceAllStringFunc(string(*secret), func(reference string) string {
		name := strings.Trim(reference, "${}")
		if value := l.get(name); value != "" {
			return value
		}
		complete = false
		if !l.secretsOptional {
			l.fault(key, "needs the variable %s, which is not set", name)
		}
		return reference
	}))
	return complete
}
