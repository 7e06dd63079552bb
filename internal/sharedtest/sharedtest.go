// Package sharedtest finds the optional test data that lies beside the checkout.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of a file in ../shared/data, or skips the test if there is none.
// .ci/run knows that skip by its words.
func Path(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "../../../shared/data", name)
	if _, err := os.Stat(path); os.IsNotExist(err) {
		t.Skip(name + " is not in a shared/data folder beside the checkout")
	}
	return path
}
