// Fetch puts the local model in the hub's cache, for the tests and benchmarks.
package main

import (
	"context"
	"log"

	"earshot/internal/dedupe/embedding"
)

func main() {
	err := embedding.Fetch(context.Background(), embedding.CacheDir(), func(name string, done, size int64) {
		log.Printf("%s: %d of %d bytes", name, done, size)
	})
	if err != nil {
		log.Fatal(err)
	}
}
