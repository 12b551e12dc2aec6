//go:build !amd64 || purego

package kernel

const useAVX2 = false

// The names of the AVX2 forms, which are never called here.
var (
	product64             func(out, a, b *byte, rows, inner, width, aRow, aStep int, sign uint64)
	rowMinima64           func(out, table, in *byte, rows, width int, sign uint64)
	negate64              func(row *byte, size int)
	spread64              func(dst, src, part, at *byte, rows, width int, whole bool)
	project64             func(part, src, at *byte, rows, width int, whole bool)
	share64               func(belief, own, messages *byte, size, count, from, to int, weight float64)
	settle64              func(held, own, messages *byte, size, count int, margin float64)
	extrapolate64         func(current, previous *byte, size int, factor float64)
	exp64                 func(dst, src, terms *byte, size int)
	log64                 func(dst, src, terms *byte, size int) float64
	mix64                 func(out, in, tables, links *byte, count int)
	blend64               func(sent, beliefs, own, received, hubs *byte, count int, boost, clip float64)
	pullPairs, pullCycles func(out, memory, ways *byte, count int, sign uint64)
	balancePair           func(block, own, fromFirst, fromLast *byte, size, count, from, to int, weight, margin float64)

	visitNear16, visitNear32, visitConvex32, visitTable32 func(order, nodes, patterns, arcs, rows, unary, messages, tables, mask, stored, belief, share, near, far *byte,
		count, step, stride, width, labels, taps, passes, square int, ceiling float32) int64
)
