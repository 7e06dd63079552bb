// Package blob compresses the embedded Temporal's histories and workflow states. Most are too short for Postgres
// to compress, and what they repeat is mostly each other, so a dictionary of that is needed.
package blob

import (
	"strings"

	"github.com/klauspost/compress/zstd"
)

// suffix is added to the encoding that Temporal stores beside a blob.
const suffix = "+zstd"

// These fail only for invalid options.
var (
	encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderDictRaw(dictionaryID, []byte(dictionary)),
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(64<<10))
	decoder, _ = zstd.NewReader(nil, zstd.WithDecoderDictRaw(dictionaryID, []byte(dictionary)))
)

// Compress returns a blob and its encoding as they are stored.
func Compress(data []byte, encoding string) ([]byte, string) {
	return encoder.EncodeAll(data, nil), encoding + suffix
}

// Expand undoes Compress. A blob that was stored without it is returned as it is.
func Expand(data []byte, encoding string) (_ []byte, _ string, err error) {
	encoding, compressed := strings.CutSuffix(encoding, suffix)
	if compressed {
		data, err = decoder.DecodeAll(data, nil)
	}
	return data, encoding, err
}
