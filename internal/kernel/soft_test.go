package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func finite(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64() * math.Pow(10, float64(random.IntN(5)-2))
	}
	return values
}

func TestExpAndLog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	exponents := append(finite(random, 4000), 0, Underflow, -1e30, 700)
	powers, logs := make([]float64, len(exponents)), make([]float64, len(exponents))
	compare(t, "Exp", powers, func(out []float64) { Exp(out, exponents) }, func(out []float64) { expGo(out, exponents) })
	Exp(powers, exponents)
	compare(t, "Log", logs,
		func(out []float64) { out[len(logs)] = Log(out, powers) },
		func(out []float64) { out[len(logs)] = logGo(out, powers) })
	if least := Log(logs, powers); least != slices.Min(logs) || least > -700 {
		t.Errorf("the least logarithm is %v", least)
	}
	for i, x := range exponents {
		if x < Underflow && powers[i] != 0 || x >= Underflow && (math.Abs(powers[i]/math.Exp(x)-1) > 1e-9 || math.Abs(logs[i]-math.Log(powers[i])) > 1e-10) {
			t.Fatalf("the exponential of %v is %v, and its logarithm %v", x, powers[i], logs[i])
		}
	}
}

func TestMixAndBlendTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for range 300 {
		in, tables, start := finite(random, 2000), finite(random, 2000), finite(random, 2000)
		var links []Link
		var hubs []Hub
		for range random.IntN(5) {
			width := 4 * (1 + random.Int32N(9))
			links = append(links, Link{random.IntN(100), random.IntN(100), 1 + random.Int32N(30), width})
			hubs = append(hubs, Hub{width, random.Int32N(5), random.Float64()})
		}
		compare(t, "Mix", start, func(out []float64) { Mix(out, in, tables, links) }, func(out []float64) { mixGo(out, in, tables, links) })
		compare(t, "Blend", start,
			func(out []float64) { Blend(out, out[1000:], in, tables, hubs, 0.7) },
			func(out []float64) { blendGo(out, out[1000:], in, tables, hubs, 0.7) })
	}
}
