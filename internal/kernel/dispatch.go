package kernel

import "unsafe"

func first[E any](s []E) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// Product is the min-plus matrix product
//
//	out[i,j] = ±min over k < inner of a[i·aRow + k·aStep] + b[k,j]
//
// for i < rows. Rows of out and b have the given padded width.
func Product(out, a, b []float64, rows, inner, width, aRow, aStep int, sign Sign) {
	if useAVX2 {
		product64(first(out), first(a), first(b), rows, inner, width, aRow, aStep, uint64(sign))
	} else {
		productGo(out, a, b, rows, inner, width, aRow, aStep, sign)
	}
}

// RowMinima sets out[i] = ±min over j of table[i,j] + in[j], for i < rows.
func RowMinima(out, table, in []float64, rows, width int, sign Sign) {
	if useAVX2 {
		rowMinima64(first(out), first(table), first(in), rows, width, uint64(sign))
	} else {
		rowMinimaGo(out, table, in, rows, width, sign)
	}
}

// Negate applies [Minus] to a padded row.
func Negate(row []float64) {
	if useAVX2 {
		negate64(first(row), len(row))
	} else {
		negateGo(row)
	}
}

// Spread adds a table over fewer variables to a table of len(at) rows:
//
//	dst[i,j] = src[i,j] + part[at[i]+j]   if whole: part has the last variable,
//	dst[i,j] = src[i,j] + part[at[i]]     otherwise.
//
// dst may be src.
func Spread(dst, src, part []float64, at []int32, width int, whole bool) {
	if useAVX2 {
		spread64(first(dst), first(src), first(part), first(at), len(at), width, whole)
	} else {
		spreadGo(dst, src, part, at, width, whole)
	}
}

// Project lowers each entry of part to the least entry of src that [Spread]
// would add it to.
func Project(part, src []float64, at []int32, width int, whole bool) {
	if useAVX2 {
		project64(first(part), first(src), first(at), len(at), width, whole)
	} else {
		projectGo(part, src, at, width, whole)
	}
}

// Share sets belief = own − Σ messages, where count messages of the padded size
// lie end to end, and then adds weight·(belief − min belief) to those numbered
// from ≤ m < to. An entry that is +Inf anywhere is +Inf in belief. If all are,
// the messages stay as they were. weight is positive.
func Share(belief, own, messages []float64, size, count, from, to int, weight float64) {
	if useAVX2 {
		share64(first(belief), first(own), first(messages), size, count, from, to, weight)
	} else {
		shareGo(belief, own, messages, size, count, from, to, weight)
	}
}

// Settle sets held = own − Σ messages − margin·Σ|messages|, with messages and
// +Inf as in [Share]. The sum is compensated, so its error is that of one
// rounding however many messages there are.
func Settle(held, own, messages []float64, size, count int, margin float64) {
	if useAVX2 {
		settle64(first(held), first(own), first(messages), size, count, margin)
	} else {
		settleGo(held, own, messages, size, count, margin)
	}
}

// Extrapolate sets current += factor·(current − previous), where that is finite,
// and previous to what current was. Their length is padded.
func Extrapolate(current, previous []float64, factor float64) {
	if useAVX2 {
		extrapolate64(first(current), first(previous), len(current), factor)
	} else {
		extrapolateGo(current, previous, factor)
	}
}
