package apitools

import (
	"bytes"
	"cmp"
	"mime"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	mediaJSON       = "application/json"
	mediaJSONPatch  = "application/json-patch+json"
	mediaMergePatch = "application/merge-patch+json"
)

var (
	xmlEncoding      = regexp.MustCompile(`^<\?xml[^>]{1,100}encoding=["']([\w.:-]+)`)
	charsetParameter = regexp.MustCompile(`(?i)(;\s*charset=)[^;]*`)
)

func baseType(mediaType string) string {
	base, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(base))
}

func isJSON(mediaType string) bool {
	base := baseType(mediaType)
	return strings.HasSuffix(base, "/json") || strings.HasSuffix(base, "+json")
}

// isText is true of the media types that are text, other than JSON.
func isText(mediaType string) bool {
	base := baseType(mediaType)
	return strings.HasPrefix(base, "text/") || strings.HasSuffix(base, "/xml") || strings.HasSuffix(base, "+xml") ||
		strings.HasSuffix(base, "yaml")
}

// asUTF8 converts a reply that is text in another encoding, and returns any other as it is.
func asUTF8(contentType string, body []byte) []byte {
	if !isText(contentType) && !isJSON(contentType) {
		return body
	}
	_, parameters, _ := mime.ParseMediaType(contentType)
	label := parameters["charset"]
	if declared := xmlEncoding.FindSubmatch(body); declared != nil {
		label = cmp.Or(label, string(declared[1]))
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		encoding = charmap.Windows1252
	}
	// Windows-1252 stands for Latin-1 too, which many servers name by default whatever they send.
	if (encoding == charmap.Windows1252 || encoding == unicode.UTF8) && utf8.Valid(body) {
		return bytes.TrimPrefix(body, []byte("\ufeff"))
	}
	converted, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body)
	if err != nil {
		return body
	}
	return converted
}
