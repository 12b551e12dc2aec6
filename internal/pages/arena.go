package pages

import "slices"

// Arena hands out short slices from long ones, which saves allocations and keeps them together.
type Arena[T any] struct {
	free []T
	used int
}

// Take returns that many zeros. Blocks double up to a limit, so a small user wastes little.
func (a *Arena[T]) Take(count int) []T {
	const leastBlock, mostBlock = 256, 1 << 18
	if len(a.free) < count {
		if count > mostBlock/4 {
			return make([]T, count)
		}
		a.free = make([]T, max(count, min(a.used+leastBlock, mostBlock)))
	}
	taken := a.free[:count:count]
	a.free, a.used = a.free[count:], a.used+count
	return taken
}

// Clone returns a copy of the items.
func (a *Arena[T]) Clone(items []T) []T {
	taken := a.Take(len(items))
	copy(taken, items)
	return taken
}

// Push is append, but a long slice still doubles. Growing by quarters would touch five times its memory.
func Push[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = slices.Grow(items, max(8, len(items)))
	}
	return append(items, item)
}
