package kernel

import "math"

// The sum-product kernels. Lengths are padded, and entries finite, but that Exp takes −Inf.

// Underflow is the exponent below which [Exp] gives 0. A product of two of its
// results is then never denormal, which would be slow.
const Underflow = -340

const shifter = 0x1.8p52 // adding it rounds to an integer, in the low bits

// The assembly reads these tables too. The series run from the highest power.
var (
	expTerms = [...]float64{Underflow, math.Log2E, shifter, math.Ln2, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1}
	logTerms = [...]float64{
		math.Float64frombits(oneBits - rootHalfBits), math.Float64frombits(1<<52 - 1), math.Float64frombits(rootHalfBits),
		0x1p52, 0x1p52 + 1023, 1, math.Ln2, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2,
	}
)

const oneBits, rootHalfBits = 0x3ff0000000000000, 0x3fe6a09e667f3bcd

// Exp sets dst to the exponentials of src, which are at most 700, to nine digits.
func Exp(dst, src []float64) {
	if useAVX2 && len(src) > 0 {
		exp64(first(dst), first(src), first(expTerms[:]), len(src))
		return
	}
	expGo(dst, src)
}

func expGo(dst, src []float64) {
	for i, x := range src {
		if x < Underflow {
			dst[i] = 0
			continue
		}
		shifted := times(x, math.Log2E) + shifter
		rest, series := x-times(shifted-shifter, math.Ln2), expTerms[4]
		for _, term := range expTerms[5:] {
			series = times(series, rest) + term
		}
		dst[i] = math.Float64frombits(math.Float64bits(series) + math.Float64bits(shifted)<<52)
	}
}

// Log sets dst to the logarithms of src, to within 1e-10, and returns the least. That
// of 0 is about −709.
func Log(dst, src []float64) float64 {
	if useAVX2 && len(src) > 0 {
		return log64(first(dst), first(src), first(logTerms[:]), len(src))
	}
	return logGo(dst, src)
}

func logGo(dst, src []float64) float64 {
	least := math.Inf(1)
	for i, x := range src {
		// x is a power of two times a mantissa between √½ and √2.
		bits := math.Float64bits(x) + (oneBits - rootHalfBits)
		power, mantissa := float64(int(bits>>52)-1023), math.Float64frombits(bits&(1<<52-1)+rootHalfBits)
		ratio, series := (mantissa-1)/(mantissa+1), logTerms[7]
		for _, term := range logTerms[8:] {
			series = times(series, times(ratio, ratio)) + term
		}
		dst[i] = times(series, ratio) + times(power, math.Ln2)
		least = min(least, dst[i])
	}
	return least
}

// Link is a row vector and a table to multiply it by, as offsets.
type Link struct {
	In, Table   int
	Rows, Width int32
}

// Mix writes the links' products to out, end to end.
func Mix(out, in, tables []float64, links []Link) {
	if useAVX2 && len(links) > 0 {
		mix64(first(out), first(in), first(tables), first(links), len(links))
		return
	}
	mixGo(out, in, tables, links)
}

func mixGo(out, in, tables []float64, links []Link) {
	for _, l := range links {
		sums := out[:l.Width]
		clear(sums)
		for k, factor := range in[l.In:][:l.Rows] {
			for j, weight := range tables[l.Table+k*len(sums):][:len(sums)] {
				sums[j] += times(factor, weight)
			}
		}
		out = out[l.Width:]
	}
}

// Hub is a node with one row of its own, and one received and sent for each neighbour.
type Hub struct {
	Width, Degree int32
	Share         float64
}

// Blend updates hubs whose rows lie end to end:
//
//	belief = Share·(own + Σ received),
//	sent   = target + boost·(target − sent, clipped to ±1),
//
// where the target is the belief less what that neighbour gave, shifted to a maximum of 0.
func Blend(sent, beliefs, own, received []float64, hubs []Hub, boost float64) {
	if useAVX2 && len(hubs) > 0 {
		blend64(first(sent), first(beliefs), first(own), first(received), first(hubs), len(hubs), boost, 1)
		return
	}
	blendGo(sent, beliefs, own, received, hubs, boost)
}

func blendGo(sent, beliefs, own, received []float64, hubs []Hub, boost float64) {
	for _, hub := range hubs {
		belief := beliefs[:hub.Width]
		for j, sum := range own[:hub.Width] {
			for i := range int(hub.Degree) {
				sum += received[i*len(belief)+j]
			}
			belief[j] = times(sum, hub.Share)
		}
		for range hub.Degree {
			lowest := math.Inf(1)
			for j, x := range belief {
				lowest = min(lowest, received[j]-x)
			}
			for j, x := range belief {
				target := lowest - (received[j] - x)
				sent[j] = target + times(max(-1, min(1, target-sent[j])), boost)
			}
			sent, received = sent[hub.Width:], received[hub.Width:]
		}
		beliefs, own = beliefs[hub.Width:], own[hub.Width:]
	}
}
