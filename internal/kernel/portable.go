package kernel

import "math"

// The Go forms. The exported function of the same name describes each.

func productGo(out, a, b []float64, rows, inner, width, aRow, aStep int, sign Sign) {
	for i := range rows {
		best := out[i*width:][:width]
		Fill(best, math.Inf(1))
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

func rowMinimaGo(out, table, in []float64, rows, width int, sign Sign) {
	in = in[:width]
	for i := range rows {
		best := math.Inf(1)
		for j, x := range table[i*width:][:width] {
			best = min(best, x+in[j])
		}
		out[i] = signed(best, sign)
	}
}

func negateGo(row []float64) {
	for j, x := range row {
		row[j] = signed(x, Minus)
	}
}

func spreadGo(dst, src, part []float64, at []int32, width int, whole bool) {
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

func projectGo(part, src []float64, at []int32, width int, whole bool) {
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
func alive(x float64) float64 {
	if x > -math.Inf(1) {
		return x
	}
	return math.Inf(1)
}

// times rounds its product, which keeps the compiler from fusing it with an addition.
func times(a, b float64) float64 { return float64(a * b) } //nolint:unconvert // the conversion is the rounding

func shareGo(belief, own, messages []float64, size, count, from, to int, weight float64) {
	belief = belief[:size]
	least := math.Inf(1)
	for j, x := range own[:size] {
		for m := range count {
			x -= messages[m*size+j]
		}
		belief[j] = alive(x)
		least = min(least, belief[j])
	}
	if least == math.Inf(1) {
		return
	}
	for m := from; m < to; m++ {
		message := messages[m*size:][:size]
		for j, x := range belief {
			message[j] += times(x-least, weight)
		}
	}
}

func settleGo(held, own, messages []float64, size, count int, margin float64) {
	for j, sum := range own[:size] {
		var lost, magnitude float64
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

func extrapolateGo(current, previous []float64, factor float64) {
	previous = previous[:len(current)]
	for j, x := range current {
		if step := x - previous[j]; max(step, -step) < math.Inf(1) {
			current[j] += times(step, factor)
		}
		previous[j] = x
	}
}
