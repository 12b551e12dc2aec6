// Package kernel holds the min-plus loops that the solver spends its time in.
//
// Each has a Go form and, on amd64, an AVX2 form that is chosen at run time and
// gives the same values; the build tag purego leaves the latter out. Rows are
// padded to whole vectors (see [Pad]) with +Inf, so no loop has a tail.
//
// +Inf marks a forbidden entry. No input holds NaN or −Inf, and no output does.
// A [Field] has whole numbers instead. Callers pass slices that are long enough: the AVX2 forms do not check.
package kernel

//go:generate go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

import "math"

// Pad rounds a row length up to a whole number of 32-byte vectors.
func Pad(n int) int { return (n + 3) &^ 3 }

// Sign says how a kernel stores its minima.
type Sign uint64

// Minus negates finite values and leaves +Inf, as messages are stored.
const (
	Plus  Sign = 0
	Minus Sign = 1 << 63
)

func signed(x float64, sign Sign) float64 {
	if sign == Minus && x < math.Inf(1) {
		return -x
	}
	return x
}

// Fill sets every entry to x.
func Fill[E any](dst []E, x E) {
	for i := range dst {
		dst[i] = x
	}
}
