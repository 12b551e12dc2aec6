package graph

// Heap gives back the item with the least key first. It is the queue of the
// shortest-path searches, where container/heap would take most of the time.
type Heap[K int64 | float64] struct{ entries []entry[K] }

type entry[K int64 | float64] struct {
	key  K
	item int32
}

// Len returns the number of items.
func (h *Heap[K]) Len() int { return len(h.entries) }

// Least returns the least key. There must be an item.
func (h *Heap[K]) Least() K { return h.entries[0].key }

// Clear removes all items.
func (h *Heap[K]) Clear() { h.entries = h.entries[:0] }

// Push adds an item.
func (h *Heap[K]) Push(key K, item int32) {
	h.entries = append(h.entries, entry[K]{})
	h.rise(len(h.entries)-1, entry[K]{key, item})
}

func (h *Heap[K]) rise(at int, e entry[K]) {
	entries := h.entries
	for at > 0 && entries[(at-1)/2].key > e.key {
		entries[at], at = entries[(at-1)/2], (at-1)/2
	}
	entries[at] = e
}

// Pop removes the item with the least key. There must be one.
func (h *Heap[K]) Pop() (key K, item int32) {
	entries := h.entries
	top, last := entries[0], len(entries)-1
	// The hole sinks all the way, which takes no branch on the keys.
	at := 0
	for child := 1; child < last; child = 2*at + 1 {
		right := 0
		if entries[child+1].key < entries[child].key {
			right = 1
		}
		entries[at], at = entries[child+right], child+right
	}
	h.rise(at, entries[last])
	h.entries = entries[:last]
	return top.key, top.item
}
