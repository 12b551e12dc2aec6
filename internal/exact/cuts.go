package exact

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/taut-mrf/taut/internal/cuts"
	"github.com/taut-mrf/taut/internal/eliminate"
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/record"
)

const (
	// A node branches once the later half of its rounds has closed less than this part of
	// what is left. The root is more patient, since all nodes gain from its rows.
	rootRounds, rootGain = 24, 0.1
	nodeRounds, nodeGain = 4, 0.5

	// While a round at the root closes this part of the gap, a labelling would soon be
	// outdated, and only one round in a few makes one.
	racingGain, racingRounds = 0.1, 4
	// From this round on, a search near that labelling may do a part of the work. It
	// takes the labels that have a mass drawn up to nearbyMass.
	nearbyFrom, nearbyShare, nearbyMass = 8, 0.15, 0.1

	// Islands are first tried when the gap is this many typical costs, and as many again
	// for each so many variables. Then they are tried whenever it has halved.
	islandGap, islandVariables = 0.7, 10000
	// They may do these parts of an average node's work, and a little more.
	islandShare, stalledIslandShare, leastIslandWork = 0.05, 1, 1 << 20
	firstRadius                                      = 3
)

// BranchAndCut solves a problem in steps. It dives, and then takes up the open
// node with the lowest bound.
type BranchAndCut struct {
	Relaxation *cuts.Relaxation
	Record     *record.Record
	Random     *rand.Rand
	Threads    int
	// Found is given labellings, which it may change. It returns the best so far.
	Found func(labels []int32) []int32
	// Memory is the bytes for rows, open nodes and elimination.
	Memory int64

	node    node
	bounds  []float64 // of the node, after each of its rounds
	triedAt float64   // the node's gap when islands were last tried
	nodes   []node
	open    graph.Heap[float64] // of indices into nodes
	closed  float64             // the lowest bound among the other nodes
	ended   bool

	labels           []int32
	work, nearbyWork int64
}

// node is the labellings that its decisions and those of its ancestors allow.
type node struct {
	parent   int32 // in nodes, or −1 for the root
	decision cuts.Decision
	bound    float64
}

// Work returns the work done so far.
func (b *BranchAndCut) Work() int64 { return b.work + b.nearbyWork + b.Relaxation.Work() }

// Bound returns the lowest among the nodes.
func (b *BranchAndCut) Bound() float64 {
	if b.open.Len() > 0 {
		return min(b.node.bound, b.closed, b.open.Least())
	}
	return min(b.node.bound, b.closed)
}

// Branched reports whether it has left the root.
func (b *BranchAndCut) Branched() bool { return len(b.nodes) > 0 }

// Ended reports whether there is no node left to work on.
func (b *BranchAndCut) Ended() bool { return b.ended }

// Step plays one round in one node. best is the best labelling so far.
func (b *BranchAndCut) Step(ctx context.Context, best []int32) {
	if b.labels == nil {
		b.node, b.closed, b.triedAt = node{parent: -1}, math.Inf(1), math.Inf(1)
	}
	r, before := b.Relaxation, b.node.bound
	if b.raise(r.Tighten(ctx, 2*r.Bytes() < b.Memory)); ctx.Err() != nil {
		return
	}
	b.bounds = append(b.bounds, b.node.bound)
	racing := b.node.parent < 0 && len(b.bounds) > 1 && len(b.bounds)%racingRounds != 0 && b.node.bound-before > racingGain*b.gap()
	if b.labels = append(b.labels[:0], best...); b.gap() > 0 && !racing {
		r.Round(b.labels)
		if len(b.bounds) > nearbyFrom && float64(b.nearbyWork) < nearbyShare*float64(b.Work()) {
			b.searchNearby()
		}
		best = b.Found(slices.Clone(b.labels))
	}
	stalled := b.hasStalled()
	if b.node.parent < 0 {
		copy(b.labels, best)
	}
	switch gap := b.gap(); {
	case gap <= 0:
	case stalled && b.node.parent < 0:
		b.solveIslands(ctx, stalledIslandShare)
	case gap < b.triedAt/2 && gap < islandGap*r.Typical()*(1+float64(len(best))/islandVariables):
		b.triedAt = gap
		b.solveIslands(ctx, islandShare)
	}
	switch {
	case b.gap() <= 0:
		b.moveOn()
	case stalled:
		b.branch()
	}
}

func (b *BranchAndCut) gap() float64 { return min(b.Record.Target(), problem.Huge) - b.node.bound }

func (b *BranchAndCut) raise(bound float64) {
	b.node.bound = max(b.node.bound, bound)
	b.Record.Raise(b.Bound())
}

func (b *BranchAndCut) hasStalled() bool {
	rounds, gain := nodeRounds, nodeGain
	if b.node.parent < 0 {
		rounds, gain = rootRounds, rootGain
	}
	return len(b.bounds) >= rounds && b.node.bound-b.bounds[(len(b.bounds)-1)/2] <= gain*b.gap()
}

// searchNearby improves the rounded labelling, on the edges that the relaxation leaves open.
func (b *BranchAndCut) searchNearby() {
	before := b.Relaxation.Work()
	nearby := b.Relaxation.Nearby(b.labels, nearbyMass*b.Random.Float32())
	p := nearby.Problem
	flips, block := make([]int32, p.Variables()), make([]int32, p.Variables())
	for v := range block {
		block[v] = int32(v)
	}
	const bytesPerEntry = 32
	e := eliminate.New(p)
	e.Budget = int(max(0, b.Memory-b.Relaxation.Bytes()) / bytesPerEntry)
	work := e.Minimise(flips, nil, block, 1<<(6+b.Random.IntN(8)), b.Random)
	nearby.Apply(b.labels, flips)
	prepared := b.Relaxation.Work() - before
	b.nearbyWork, b.work = b.nearbyWork+work+prepared, b.work-prepared
}

// solveIslands may do that part of an average node's work. It widens the islands while
// their borders are what keeps the node open.
func (b *BranchAndCut) solveIslands(ctx context.Context, share float64) {
	work := leastIslandWork + int64(share*float64(b.Work())/float64(1+len(b.nodes)))
	islands := Islands{Effort: Effort{Work: work, Memory: b.Memory - b.Relaxation.Bytes(), Threads: b.Threads, Random: b.Random}}
	defer func() { b.work += islands.Done }()
	for radius, canGrow := firstRadius, true; canGrow && !islands.Failed && islands.Done < work && b.gap() > 0 && ctx.Err() == nil; radius *= 3 {
		var bound float64
		bound, canGrow = b.Relaxation.Islands(b.labels, radius, islands.Solver(ctx))
		b.raise(bound)
		best := b.Found(slices.Clone(b.labels))
		if b.node.parent < 0 {
			copy(b.labels, best)
		}
	}
}

func (b *BranchAndCut) branch() {
	const bytesPerNode = 100
	decision, found := b.Relaxation.Branch()
	if !found || bytesPerNode*int64(len(b.nodes)) > b.Memory/2 {
		b.moveOn()
		return
	}
	parent := int32(len(b.nodes))
	b.nodes = append(b.nodes, b.node, node{parent, decision.Opposite(), b.node.bound})
	b.open.Push(b.node.bound, parent+1)
	b.enter(node{parent, decision, b.node.bound})
}

// moveOn leaves the node with the bound that it has.
func (b *BranchAndCut) moveOn() {
	for b.closed = min(b.closed, b.node.bound); b.open.Len() > 0; b.closed = min(b.closed, b.node.bound) {
		_, next := b.open.Pop()
		if b.node = b.nodes[next]; b.gap() > 0 {
			b.enter(b.node)
			return
		}
	}
	b.ended = true
	b.Record.Raise(b.closed)
}

func (b *BranchAndCut) enter(n node) {
	b.node, b.bounds, b.triedAt = n, b.bounds[:0], math.Inf(1)
	var decisions []cuts.Decision
	for ; n.parent >= 0; n = b.nodes[n.parent] {
		decisions = append(decisions, n.decision)
	}
	b.Relaxation.Decide(decisions, min(problem.Huge, 2*b.Record.Ceiling()+1000*b.Relaxation.Typical()))
}
