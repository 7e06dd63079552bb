//go:build goexperiment.simd

package embedding

// Fast reports whether the binary was built with GOEXPERIMENT=simd. Without it the model is twenty times slower.
const Fast = true
