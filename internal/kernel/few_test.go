package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// appendTable appends a random table with padded rows, and returns its offset.
func appendTable(memory *[]float64, random *rand.Rand, rows, columns int) int32 {
	start := len(*memory)
	for row := range slices.Chunk(draw(random, rows*Few), Few) {
		Fill(row[columns:], math.Inf(1))
		*memory = append(*memory, row...)
	}
	return int32(start)
}

func drawWay(memory *[]float64, random *rand.Rand, hops int) Way {
	w := Way{Hops: uint8(hops), Turned: uint8(random.IntN(1 << hops))}
	for place := range hops + 1 {
		w.SetLabels(place, 2+random.IntN(Few-1))
	}
	for hop := range hops {
		rows, columns := w.labels(hop+1), w.labels(hop)
		if w.turned(hop) {
			rows, columns = columns, rows
		}
		w.Tables[hop] = appendTable(memory, random, rows, columns)
	}
	if hops == 1 {
		w.Tables[1] = appendTable(memory, random, 1, w.labels(0))
	}
	return w
}

func TestFewLabelFormsMatchGo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 3000 {
		var (
			memory        []float64
			pairs, cycles []Way
		)
		for range random.IntN(4) {
			pairs = append(pairs, drawWay(&memory, random, 1))
			cycles = append(cycles, drawWay(&memory, random, 2+random.IntN(2)))
		}
		memory = append(memory, make([]float64, FewSlack)...)
		sign, name := []Sign{Plus, Minus}[trial%2], fmt.Sprint("trial ", trial)
		compare(t, name+", PullPairs", make([]float64, Few*len(pairs)),
			func(out []float64) { PullPairs(out, memory, pairs, sign) },
			func(out []float64) { pullPairsGo(out, memory, pairs, sign) })
		compare(t, name+", PullCycles", make([]float64, Few*Few*len(cycles)),
			func(out []float64) { PullCycles(out, memory, cycles, sign) },
			func(out []float64) { pullCyclesGo(out, memory, cycles, sign) })

		size, count := Few*(2+random.IntN(Few-1)), 1+random.IntN(4)
		own, ends := draw(random, size), draw(random, 2*Few)
		to := random.IntN(count + 1)
		from := random.IntN(to + 1)
		compare(t, name+", BalancePair", draw(random, (count+1)*size),
			func(out []float64) { BalancePair(out, own, ends, ends[Few:], count, from, to, 0.3, 1e-3) },
			func(out []float64) { balancePairGo(out, own, ends, ends[Few:], count, from, to, 0.3, 1e-3) })
	}
}

func TestPathFindsTheCheapestWay(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		var memory []float64
		w := drawWay(&memory, random, 2+random.IntN(2))
		want := slices.Repeat([]float64{math.Inf(1)}, Few*w.labels(int(w.Hops)))
		var walk func(start, hop, label int, cost float64)
		walk = func(start, hop, label int, cost float64) {
			if hop == int(w.Hops) {
				want[label*Few+start] = min(want[label*Few+start], cost)
				return
			}
			for next := range w.labels(hop + 1) {
				entry := next*Few + label
				if w.turned(hop) {
					entry = label*Few + next
				}
				walk(start, hop+1, next, cost+memory[int(w.Tables[hop])+entry])
			}
		}
		for start := range w.labels(0) {
			walk(start, 0, start, 0)
		}
		got := make([]float64, len(want))
		if pullCyclesGo(got, memory, []Way{w}, Plus); !slices.Equal(got, want) {
			t.Fatalf("%+v: got %v, want %v", w, got, want)
		}
	}
}
