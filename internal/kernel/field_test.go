package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// star returns a field whose node 0 has up to four edges to later nodes.
func star[T Whole](random *rand.Rand, tabled bool) *Field[T] {
	labels, degree := 1+random.IntN([]int{5, 40, 300}[random.IntN(3)]), 1+random.Int32N(4)
	f := &Field[T]{Labels: labels, Power: 1 + random.IntN(2), Reach: random.IntN(labels)}
	if random.IntN(2) == 0 {
		f.Reach = labels - 1
	}
	f.Ceiling, f.Nodes, f.Patterns = 1e7, []Node{{Edge: 1}}, []Pattern{{End: degree, Share: ShareOf[T](degree)}}
	top, caps := Limits[T]()
	steepest := caps / degree / int32(math.Pow(float64(f.Reach+17), float64(f.Power)))
	// Convex rows, noisy ones and those between.
	noise, centre := max(1, top>>random.IntN(30)), random.IntN(labels)
	f.Unary, f.Messages = make([]T, labels+32), make([]T, int(degree)*Stride[T](labels)+32)
	for label := range labels {
		f.Unary[label] = T(min(int(top), int(random.Int32N(noise))+int(top)/labels/labels*(label-centre)*(label-centre)))
	}
	f.Unary[centre] = 0
	for e := range degree {
		slope := random.Int32N(1 + steepest>>random.IntN(4))
		limit := slope * int32(math.Pow(float64(f.Reach), float64(f.Power)))
		arc := Arc{Edge: e - 1, Slope: slope, Cap: limit + random.Int32N(1+slope)}
		for label := range labels {
			f.Message(0, &arc)[label] = T(random.Int32N(1 + min(limit, noise)))
		}
		if tabled {
			arc.Slope, arc.Cap = int32(math.Float32bits(float32(limit))), random.Int32N(4)
		}
		f.Arcs = append(f.Arcs, arc)
	}
	for i := 0; tabled && i < 4*labels*Width[T](labels); i++ {
		f.Tables = append(f.Tables, random.Float32())
	}
	return f
}

func checkVisits[T Whole](t *testing.T, tabled bool) {
	for seed := range uint64(600) {
		f := star[T](rand.New(rand.NewPCG(seed, 0)), tabled)
		twin, before := *f, *f
		twin.Messages, before.Messages = slices.Clone(f.Messages), slices.Clone(f.Messages)
		v, portable := NewVisitor(f), NewVisitor(&twin)
		if got, want := v.Visit([]int32{0}, false), portable.visit(0, false); got != want {
			t.Fatalf("seed %d: the sum is %d, want %d", seed, got, want)
		}
		least := slices.Min(v.Belief)
		for a, share := range v.share[:f.Labels] {
			if int(share)*len(f.Arcs) > int(v.Belief[a]-least) {
				t.Fatalf("seed %d: %d shares of %d are more than %d", seed, len(f.Arcs), share, v.Belief[a]-least)
			}
		}
		for _, arc := range f.Arcs {
			want, least := slices.Repeat([]int32{math.MaxInt32}, f.Labels), int32(math.MaxInt32)
			for a, old := range before.Message(0, &arc) {
				near := int32(v.share[a] - old)
				least = min(least, near)
				for b := range want {
					want[b] = min(want[b], near+f.Cost(&arc, int32(a), int32(b)))
				}
			}
			for b, cost := range want {
				if got, other := f.Message(0, &arc)[b], twin.Message(0, &arc)[b]; int32(got) != cost-least || other != got {
					t.Fatalf("seed %d, power %d, reach %d: label %d of %d gets %d and %d, want %d", seed, f.Power, f.Reach, b, f.Labels, got, other, cost-least)
				}
			}
		}
	}
}

func TestVisitsSendExactMessages(t *testing.T) {
	checkVisits[int16](t, false)
	checkVisits[int32](t, false)
	checkVisits[int32](t, true)
}
