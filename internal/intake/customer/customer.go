// Package customer keeps customer ids that are secrets or personal data out of the database.
package customer

import (
	"encoding/hex"
	"regexp"
	"strings"

	"earshot/internal/domain"
	"earshot/internal/redact"
)

// Signer hashes with the installation's key, as *store.DB does.
type Signer interface {
	Sign(purpose string, data []byte) []byte
}

var (
	plainID  = regexp.MustCompile(`^[\w.:|-]{1,64}$`)
	hashedID = regexp.MustCompile(`^hmac-[0-9a-f]{24}$`)
)

// Stored returns a source as the database has it. A customer id that is a secret, personal data or free text becomes
// its hash, which counts just as well. The hash is keyed, or a list of addresses would reverse it.
func Stored(source domain.Source, redactPatterns []string, key Signer) domain.Source {
	id, named := source.Customer()
	if !named || hashedID.MatchString(id) {
		return source
	}
	if redactor, err := redact.For(redactPatterns); err == nil && plainID.MatchString(id) && redactor.Text(id) == id {
		return source
	}
	if strings.Contains(id, "@") {
		id = strings.ToLower(id)
	}
	return domain.CustomerSource("hmac-" + hex.EncodeToString(key.Sign("customer", []byte(id))[:12]))
}
