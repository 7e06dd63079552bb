package rig

import "regexp"

var embeddedAddress = regexp.MustCompile(`embedded Temporal is running","address":"([^"]+)"`)

// EmbeddedTemporal returns the address of the Temporal that the server's latest start runs, or "" if it runs none.
func (s *Server) EmbeddedTemporal() (address string) {
	for _, logged := range embeddedAddress.FindAllStringSubmatch(s.Output(), -1) {
		address = logged[1]
	}
	return address
}
