package config_test

import (
	"flag"
	"log"
	"testing"
)

// TestMain makes property tests repeatable. Pass -rapid.seed=0 to try other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}
