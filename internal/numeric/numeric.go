// Package numeric holds the floating-point sums that proofs rest on, and a hash of integers.
package numeric

import "math"

// Unit is the unit roundoff of float64: the relative error of one operation.
const Unit = 0x1p-53

// twoSum returns a+b rounded, and what the rounding lost (Knuth). The loss is
// NaN when the sum is infinite.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// AddDown returns the largest float64 that is at most a+b.
func AddDown(a, b float64) float64 {
	sum, lost := twoSum(a, b)
	if lost < 0 {
		return math.Nextafter(sum, math.Inf(-1))
	}
	return sum
}

// Shave returns x − part·|x|, and keeps +Inf.
func Shave(x, part float64) float64 { return min(x*(1-part), x*(1+part)) }

// Down returns the largest float64 that is at most n.
func Down(n int64) float64 {
	f := float64(n)
	if f >= 1<<63 || int64(f) > n {
		return math.Nextafter(f, math.Inf(-1))
	}
	return f
}

// Up returns the smallest float64 that is at least n, which is not math.MinInt64.
func Up(n int64) float64 { return -Down(-n) }

// Sum adds terms in twice the working precision. The zero value is 0.
type Sum struct {
	head, tail float64
	drift      float64 // Σ|tail| over all additions; times Unit, it bounds tail's error
}

// Add adds x, which may be +Inf.
func (s *Sum) Add(x float64) {
	var lost float64
	s.head, lost = twoSum(s.head, x)
	s.tail += lost
	s.drift += math.Abs(s.tail)
}

// Value returns the sum.
func (s *Sum) Value() float64 {
	if math.IsInf(s.head, 0) {
		return s.head
	}
	return s.head + s.tail
}

// Lower returns a value that is at most the exact sum, and close to it.
func (s *Sum) Lower() float64 {
	if math.IsInf(s.head, 0) {
		return s.head
	}
	return AddDown(s.head, AddDown(s.tail, -2*Unit*s.drift))
}

// Less reports whether s is below another sum, to the precision that both are kept in.
func (s *Sum) Less(other *Sum) bool {
	if math.IsInf(s.head, 0) || math.IsInf(other.head, 0) {
		return s.head < other.head
	}
	return (s.head-other.head)+(s.tail-other.tail) < 0
}

// Scramble returns a hash of x. A sum of such hashes identifies a set.
func Scramble(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * (x | 1)
}
