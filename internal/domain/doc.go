// Package domain holds Earshot's vocabulary: the types that every layer shares. It does no I/O.
package domain
