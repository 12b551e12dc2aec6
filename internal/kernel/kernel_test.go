package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// draw returns entries of mixed sign and size, some of them forbidden.
func draw(random *rand.Rand, n int) []float64 {
	forbidden := []float64{0, 0.1, 0.6, 1}[random.IntN(4)]
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64() * math.Pow(10, float64(random.IntN(5)))
		if random.Float64() < forbidden {
			values[i] = math.Inf(1)
		}
	}
	return values
}

// compare runs the chosen form and the Go form on copies of one output, which is
// longer than needed so that a stray write shows.
func compare(t *testing.T, name string, start []float64, chosen, portable func(out []float64)) {
	t.Helper()
	start = append(slices.Clone(start), make([]float64, 16)...)
	got, want := slices.Clone(start), slices.Clone(start)
	chosen(got)
	portable(want)
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", name, got, want)
	}
	if slices.ContainsFunc(got, func(x float64) bool { return alive(x) != x }) {
		t.Fatalf("%s gave NaN or -Inf: %v", name, got)
	}
}

func TestVectorFormsMatchGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 1500 {
		most := []int{4, 9, 130}[trial%3]
		rows, inner, width := 1+random.IntN(min(most, 20)), 1+random.IntN(min(most, 20)), Pad(1+random.IntN(most))
		sign, whole := []Sign{Plus, Minus}[random.IntN(2)], random.IntN(2) == 0
		name := func(kernel string) string { return fmt.Sprintf("%s, trial %d", kernel, trial) }
		a, b, table := draw(random, rows*inner), draw(random, inner*width), draw(random, rows*width)
		aRow, aStep := inner, 1
		if whole {
			aRow, aStep = 1, rows
		}
		compare(t, name("Product"), table,
			func(out []float64) { Product(out, a, b, rows, inner, width, aRow, aStep, sign) },
			func(out []float64) { productGo(out, a, b, rows, inner, width, aRow, aStep, sign) })
		compare(t, name("RowMinima"), draw(random, Pad(rows)),
			func(out []float64) { RowMinima(out, table, b, rows, width, sign) },
			func(out []float64) { rowMinimaGo(out, table, b, rows, width, sign) })
		compare(t, name("Negate"), table,
			func(out []float64) { Negate(out[:len(table)]) },
			func(out []float64) { negateGo(out[:len(table)]) })

		at := make([]int32, rows)
		for i := range at {
			at[i] = int32(random.IntN(inner) * width)
		}
		compare(t, name("Spread"), table,
			func(out []float64) { Spread(out, out, b, at, width, whole) },
			func(out []float64) { spreadGo(out, out, b, at, width, whole) })
		compare(t, name("Project"), b,
			func(out []float64) { Project(out, table, at, width, whole) },
			func(out []float64) { projectGo(out, table, at, width, whole) })

		compare(t, name("Extrapolate"), slices.Concat(b[:width], table[:width]),
			func(out []float64) { Extrapolate(out[:width], out[width:], 0.7) },
			func(out []float64) { extrapolateGo(out[:width], out[width:], 0.7) })

		count := random.IntN(rows + 1)
		to := random.IntN(count + 1)
		from := random.IntN(to + 1)
		compare(t, name("Share"), slices.Concat(b[:width], table),
			func(out []float64) { Share(out, b, out[width:], width, count, from, to, 0.3) },
			func(out []float64) { shareGo(out, b, out[width:], width, count, from, to, 0.3) })
		compare(t, name("Settle"), b[:width],
			func(out []float64) { Settle(out, b, table, width, count, 1e-3) },
			func(out []float64) { settleGo(out, b, table, width, count, 1e-3) })
	}
}

func TestProductByHand(t *testing.T) {
	never := math.Inf(1)
	a, b := []float64{1, 5}, []float64{4, 9, never, never, 0, 1, 2, never}
	out := make([]float64, 4)
	if Product(out, a, b, 1, 2, 4, 0, 1, Minus); !slices.Equal(out, []float64{-5, -6, -7, never}) {
		t.Errorf("got %v", out)
	}
}

func TestSettleKeepsSmallTermsAmongLargeOnes(t *testing.T) {
	messages := []float64{1e20, 0, 0, 0, 3, 0, 0, math.Inf(1), -1e20, 0, 0, 0}
	held := make([]float64, 4)
	if Settle(held, []float64{1, 2, math.Inf(1), 4}, messages, 4, 3, 0); !slices.Equal(held, []float64{-2, 2, math.Inf(1), math.Inf(1)}) {
		t.Errorf("got %v", held)
	}
}

func BenchmarkPairMessage(b *testing.B) {
	for _, labels := range []int{2, 4, 21, 64} {
		width := Pad(labels)
		table, in, out := make([]float64, labels*width), make([]float64, width), make([]float64, width)
		b.Run(fmt.Sprintf("columns/%d", labels), func(b *testing.B) {
			for b.Loop() {
				Product(out, in, table, 1, labels, width, 0, 1, Minus)
			}
		})
		b.Run(fmt.Sprintf("rows/%d", labels), func(b *testing.B) {
			for b.Loop() {
				RowMinima(out, table, in, labels, width, Minus)
			}
		})
	}
}
