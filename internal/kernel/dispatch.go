package kernel

import "unsafe"

// vector64 and vector32 are settled at compile time, but for useAVX2.
func vector64[T Real]() bool { return unsafe.Sizeof(T(0)) == 8 && useAVX2 }
func vector32[T Real]() bool { return unsafe.Sizeof(T(0)) == 4 && useAVX2 }

func first[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// Product is the min-plus matrix product
//
//	out[i,j] = ±min over k < inner of a[i·aRow + k·aStep] + b[k,j]
//
// for i < rows. Rows of out and b have the given padded width.
func Product[T Real](out, a, b []T, rows, inner, width, aRow, aStep int, sign Sign) {
	switch {
	case vector64[T]():
		product64(first(out), first(a), first(b), rows, inner, width, aRow, aStep, uint64(sign))
	case vector32[T]():
		product32(first(out), first(a), first(b), rows, inner, width, aRow, aStep, uint64(sign>>32))
	default:
		productGo(out, a, b, rows, inner, width, aRow, aStep, sign)
	}
}

// RowMinima sets out[i] = ±min over j of table[i,j] + in[j], for i < rows.
func RowMinima[T Real](out, table, in []T, rows, width int, sign Sign) {
	switch {
	case vector64[T]():
		rowMinima64(first(out), first(table), first(in), rows, width, uint64(sign))
	case vector32[T]():
		rowMinima32(first(out), first(table), first(in), rows, width, uint64(sign>>32))
	default:
		rowMinimaGo(out, table, in, rows, width, sign)
	}
}

// Negate applies [Minus] to a padded row.
func Negate[T Real](row []T) {
	switch {
	case vector64[T]():
		negate64(first(row), len(row))
	case vector32[T]():
		negate32(first(row), len(row))
	default:
		negateGo(row)
	}
}

// Spread adds a table over fewer variables to a table of len(at) rows:
//
//	dst[i,j] = src[i,j] + part[at[i]+j]   if whole: part has the last variable,
//	dst[i,j] = src[i,j] + part[at[i]]     otherwise.
//
// dst may be src.
func Spread[T Real](dst, src, part []T, at []int32, width int, whole bool) {
	switch {
	case vector64[T]():
		spread64(first(dst), first(src), first(part), first(at), len(at), width, whole)
	case vector32[T]():
		spread32(first(dst), first(src), first(part), first(at), len(at), width, whole)
	default:
		spreadGo(dst, src, part, at, width, whole)
	}
}

// Project lowers each entry of part to the least entry of src that [Spread]
// would add it to.
func Project[T Real](part, src []T, at []int32, width int, whole bool) {
	switch {
	case vector64[T]():
		project64(first(part), first(src), first(at), len(at), width, whole)
	case vector32[T]():
		project32(first(part), first(src), first(at), len(at), width, whole)
	default:
		projectGo(part, src, at, width, whole)
	}
}

// Share sets belief = own − Σ messages, where count messages of the padded size
// lie end to end, and then adds weight·(belief − min belief) to those numbered
// from ≤ m < to. An entry that is +Inf anywhere is +Inf in belief. If all are,
// the messages stay as they were. weight is positive.
func Share[T Real](belief, own, messages []T, size, count, from, to int, weight T) {
	switch {
	case vector64[T]():
		share64(first(belief), first(own), first(messages), size, count, from, to, float64(weight))
	case vector32[T]():
		share32(first(belief), first(own), first(messages), size, count, from, to, float32(weight))
	default:
		shareGo(belief, own, messages, size, count, from, to, weight)
	}
}

// Settle sets held = own − Σ messages − margin·Σ|messages|, with messages and
// +Inf as in [Share]. The sum is compensated, so its error is that of one
// rounding however many messages there are.
func Settle[T Real](held, own, messages []T, size, count int, margin T) {
	switch {
	case vector64[T]():
		settle64(first(held), first(own), first(messages), size, count, float64(margin))
	case vector32[T]():
		settle32(first(held), first(own), first(messages), size, count, float32(margin))
	default:
		settleGo(held, own, messages, size, count, margin)
	}
}

// Extrapolate sets current += factor·(current − previous), where that is finite,
// and previous to what current was. Their length is padded.
func Extrapolate[T Real](current, previous []T, factor T) {
	switch {
	case vector64[T]():
		extrapolate64(first(current), first(previous), len(current), float64(factor))
	case vector32[T]():
		extrapolate32(first(current), first(previous), len(current), float32(factor))
	default:
		extrapolateGo(current, previous, factor)
	}
}
