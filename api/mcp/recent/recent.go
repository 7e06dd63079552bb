// Package recent is a map of bounded size, for state that strangers can make the gateway keep.
package recent

import "sync"

// Map remembers the entries that were used most recently: at least its size, and at most twice that.
type Map[K comparable, V any] struct {
	size int

	mu       sync.Mutex
	now, old map[K]V
}

// New returns an empty map.
func New[K comparable, V any](size int) *Map[K, V] { return &Map[K, V]{size: size, now: map[K]V{}} }

// Get returns a key's value, which create makes if there is none.
func (m *Map[K, V]) Get(key K, create func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.take(key)
	if !ok {
		value = create()
	}
	if len(m.now) >= m.size {
		m.now, m.old = map[K]V{}, m.now
	}
	m.now[key] = value
	return value
}

// Take removes a key and returns its value.
func (m *Map[K, V]) Take(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.take(key)
}

func (m *Map[K, V]) take(key K) (V, bool) {
	value, ok := m.now[key]
	if !ok {
		value, ok = m.old[key]
	}
	delete(m.now, key)
	delete(m.old, key)
	return value, ok
}
