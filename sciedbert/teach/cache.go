package teach

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps the values that were used last, up to a number of bytes. It keeps the very last whatever its size.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[K, sized[V]]
	room    int
}

type sized[V any] struct {
	value V
	bytes int
}

func newCache[K comparable, V any](bytes int) *cache[K, V] {
	c := &cache[K, V]{room: bytes}
	c.entries, _ = simplelru.NewLRU(
		math.MaxInt,
		func(_ K, gone sized[V]) { c.room += gone.bytes },
	) // The size is valid.
	return c
}

// get returns the zero value for a key that it lacks.
func (c *cache[K, V]) get(key K) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, _ := c.entries.Get(key)
	return entry.value
}

func (c *cache[K, V]) put(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, sized[V]{value, bytes})
	c.room -= bytes
	for c.room < 0 && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}

func (c *cache[K, V]) remove(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
}
