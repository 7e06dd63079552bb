package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/nyaruka/phonenumbers"
)

// writePhones writes how long each country's numbers are. That is all redact needs, and the library itself would
// load every country's rules when any command starts.
func writePhones(out *bytes.Buffer) error {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		return fmt.Errorf("read the rules of phonenumbers: %w", err)
	}
	lengths := map[int32]uint32{}
	for _, region := range collection.GetMetadata() {
		for _, length := range region.GetGeneralDesc().GetPossibleLength() {
			lengths[region.GetCountryCode()] |= 1 << length
		}
	}
	out.WriteString(`// phoneLengths has, for each calling code, bit n set if n digits may follow it. The data is that of Google's
// libphonenumber (Apache License 2.0), read through https://github.com/nyaruka/phonenumbers.
var phoneLengths = [1000]uint32{
`)
	for codes := range slices.Chunk(slices.Sorted(maps.Keys(lengths)), 8) {
		for _, code := range codes {
			fmt.Fprintf(out, "%d: %#x, ", code, lengths[code])
		}
		out.WriteString("\n")
	}
	out.WriteString("}\n")
	return nil
}
