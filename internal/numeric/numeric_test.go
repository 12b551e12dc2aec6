package numeric

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestLowerBoundsAgainstRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	for range 2000 {
		var sum Sum
		want, last := new(big.Rat), 0.0
		for range 1 + random.IntN(20) {
			x := random.NormFloat64() * math.Pow(10, float64(random.IntN(40)-20))
			down, both := AddDown(x, last), new(big.Rat).Add(exact(x), exact(last))
			if exact(down).Cmp(both) > 0 || exact(math.Nextafter(down, math.Inf(1))).Cmp(both) <= 0 {
				t.Fatalf("AddDown(%v, %v) = %v", x, last, down)
			}
			sum.Add(x)
			want.Add(want, exact(x))
			last = x
		}
		nearest, _ := want.Float64()
		if exact(sum.Lower()).Cmp(want) > 0 || math.Abs(sum.Lower()-nearest) > 1e-15*math.Abs(nearest) {
			t.Fatalf("Lower() = %v for %v", sum.Lower(), nearest)
		}
	}
}

func TestIntegersRoundTheRightWay(t *testing.T) {
	const n = 1<<53 + 1
	if Down(n) != n-1 || Up(n) != n+1 || Down(-n) != -n-1 || Up(7) != 7 {
		t.Errorf("got %v %v %v %v", Down(n), Up(n), Down(-n), Up(7))
	}
}
