package kernel

// The Go forms. The exported function of the same name describes each.

func productGo[T Real](out, a, b []T, rows, inner, width, aRow, aStep int, sign Sign) {
	for i := range rows {
		best := out[i*width:][:width]
		Fill(best, inf[T]())
		for k := range inner {
			first := a[i*aRow+k*aStep]
			for j, second := range b[k*width:][:width] {
				best[j] = min(best[j], first+second)
			}
		}
		if sign == Minus {
			negateGo(best)
		}
	}
}

func rowMinimaGo[T Real](out, table, in []T, rows, width int, sign Sign) {
	in = in[:width]
	for i := range rows {
		best := inf[T]()
		for j, x := range table[i*width:][:width] {
			best = min(best, x+in[j])
		}
		out[i] = signed(best, sign)
	}
}

func negateGo[T Real](row []T) {
	for j, x := range row {
		row[j] = signed(x, Minus)
	}
}

func spreadGo[T Real](dst, src, part []T, at []int32, width int, whole bool) {
	step := 0
	if whole {
		step = 1
	}
	for i, start := range at {
		out := dst[i*width:][:width]
		for j, x := range src[i*width:][:width] {
			out[j] = x + part[int(start)+j*step]
		}
	}
}

func projectGo[T Real](part, src []T, at []int32, width int, whole bool) {
	step := 0
	if whole {
		step = 1
	}
	for i, start := range at {
		for j, x := range src[i*width:][:width] {
			best := &part[int(start)+j*step]
			*best = min(*best, x)
		}
	}
}

// alive maps the NaN or −Inf that comes of subtracting +Inf back to +Inf.
func alive[T Real](x T) T {
	if x > -inf[T]() {
		return x
	}
	return inf[T]()
}

// times rounds its product, which keeps the compiler from fusing it with an addition.
func times[T Real](a, b T) T { return T(a * b) } //nolint:unconvert // the conversion is the rounding

func shareGo[T Real](belief, own, messages []T, size, count, from, to int, weight T) {
	belief = belief[:size]
	least := inf[T]()
	for j, x := range own[:size] {
		for m := range count {
			x -= messages[m*size+j]
		}
		belief[j] = alive(x)
		least = min(least, belief[j])
	}
	if least == inf[T]() {
		return
	}
	for m := from; m < to; m++ {
		message := messages[m*size:][:size]
		for j, x := range belief {
			message[j] += times(x-least, weight)
		}
	}
}

func settleGo[T Real](held, own, messages []T, size, count int, margin T) {
	for j, sum := range own[:size] {
		var lost, magnitude T
		for m := range count {
			x := messages[m*size+j]
			next := sum - x
			taken := sum - next
			lost += (sum - (next + taken)) + (taken - x)
			magnitude += max(x, -x)
			sum = next
		}
		held[j] = alive(sum + (lost - times(magnitude, margin)))
	}
}

func extrapolateGo[T Real](current, previous []T, factor T) {
	previous = previous[:len(current)]
	for j, x := range current {
		if step := x - previous[j]; max(step, -step) < inf[T]() {
			current[j] += times(step, factor)
		}
		previous[j] = x
	}
}
