package cluster

import (
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/dual"
	"github.com/taut-mrf/taut/internal/problem"
)

// stepWork is the work of looking at one neighbour, in table entries.
const stepWork = 8

// walker lists the triangles and chordless 4-cycles of a problem's pair factors.
// A chord would split a 4-cycle into two triangles that are at least as tight.
type walker struct {
	problem    *problem.Problem
	random     *rand.Rand
	start      []int32 // by variable, into neighbours
	neighbours []int32
	done       []bool  // has been a root, so its cycles are listed
	besideRoot []int32 // the last root that it is a neighbour of, plus 1
	// The ways from the root to a variable two steps away form a linked list.
	lastWay []int32 // by variable, into ways, plus 1
	ways    []way
}

type way struct{ to, through, previous int32 }

func newWalker(p *problem.Problem, random *rand.Rand) *walker {
	n := p.Variables()
	w := &walker{
		problem: p, random: random, start: make([]int32, n+1),
		done: make([]bool, n), besideRoot: make([]int32, n), lastWay: make([]int32, n),
	}
	for v := range n {
		for _, f := range p.Incident(v) {
			if scope := p.Scope(f); len(scope) == 2 {
				w.neighbours = append(w.neighbours, scope[0]+scope[1]-v)
			}
		}
		w.start[v+1] = int32(len(w.neighbours))
	}
	return w
}

func (w *walker) around(v int32) []int32 { return w.neighbours[w.start[v]:w.start[v+1]] }

// cyclesThrough visits the cycles through root that hold no earlier root. visit
// returns the work that it did. Once the allowance is spent the walk stops, with
// whole false; it goes in random order, so another walk sees other cycles.
func (w *walker) cyclesThrough(root int32, allowance int64, visit func(dual.Cycle) int64) (spent int64, whole bool) {
	w.done[root] = true
	for _, was := range w.ways {
		w.lastWay[was.to] = 0
	}
	w.ways = w.ways[:0]
	first := w.around(root)
	for _, v := range first {
		w.besideRoot[v] = root + 1
	}
	w.random.Shuffle(len(first), func(i, j int) { first[i], first[j] = first[j], first[i] })
	for _, near := range first {
		if w.done[near] {
			continue
		}
		for _, far := range w.around(near) {
			if spent += stepWork; spent > allowance {
				return spent, false
			}
			switch {
			case w.done[far]:
			case w.besideRoot[far] == root+1:
				if near < far {
					spent += visit(canonical(root, near, far))
				}
			default:
				for i := w.lastWay[far]; i > 0 && spent <= allowance; i = w.ways[i-1].previous {
					spent += 4 * stepWork
					if other := w.ways[i-1].through; w.problem.Pair(near, other) < 0 {
						spent += visit(canonical(root, near, far, other))
					}
				}
				w.ways = append(w.ways, way{far, near, w.lastWay[far]})
				w.lastWay[far] = int32(len(w.ways))
			}
		}
	}
	return spent, spent <= allowance
}

// canonical starts the cycle at its lowest variable, towards the lower neighbour.
func canonical(variables ...int32) dual.Cycle {
	n, lowest := len(variables), slices.Index(variables, slices.Min(variables))
	step := 1
	if variables[(lowest+n-1)%n] < variables[(lowest+1)%n] {
		step = n - 1
	}
	cycle := dual.Cycle{3: -1}
	for i := range n {
		cycle[i] = variables[(lowest+i*step)%n]
	}
	return cycle
}
