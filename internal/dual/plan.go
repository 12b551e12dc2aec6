package dual

import (
	"slices"

	graphs "github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/parallel"
	"github.com/taut-mrf/taut/internal/problem"
)

// plan is the order of a forward pass. It runs in stages, and each stage in
// blocks that share no parent, so that threads can take one each. With one
// thread there is one block.
type plan struct {
	variables []int32 // in order
	regions   []int32 // in order: each variable, then the factors with parents that it comes first in
	leader    []int32 // by place in regions: that variable
	position  []int32 // by region: its place in regions, if it has one
	stages    [][]run // of places in regions
}

type run struct {
	from, to           int
	work               int64
	firstSpan, endSpan int // in a focus: its part of focus.memory
}

func newPlan(g *graph, threads int) plan {
	p := g.problem
	work := make([]int64, p.Variables())
	for f := range p.Factors() {
		work[p.Scope(f)[0]] += int64(g.regions[f].work)
	}
	pl := plan{position: make([]int32, len(g.regions))}
	stages := pl.orderVariables(g, work, threads)

	rank := make([]int32, p.Variables())
	for place, v := range pl.variables {
		rank[v] = int32(place)
	}
	span := func(f int32) (first, last int32) {
		first = p.Variables()
		for _, v := range p.Scope(f) {
			first, last = min(first, rank[v]), max(last, rank[v])
		}
		return first, last
	}
	for _, stage := range stages {
		for b, block := range stage {
			stage[b].from = len(pl.regions)
			for _, v := range pl.variables[block.from:block.to] {
				start := len(pl.regions)
				pl.regions, pl.leader = append(pl.regions, v), append(pl.leader, v)
				for _, f := range p.Incident(v) {
					if g.regions[f].parents == 0 {
						continue
					}
					if first, _ := span(f); first == rank[v] {
						pl.regions, pl.leader = append(pl.regions, f), append(pl.leader, v)
					}
				}
				slices.SortStableFunc(pl.regions[start+1:], func(f, h int32) int {
					_, lastF := span(f)
					_, lastH := span(h)
					return int(lastF - lastH)
				})
			}
			stage[b].to = len(pl.regions)
		}
	}
	for place, r := range pl.regions {
		pl.position[r] = int32(place)
	}
	pl.stages = stages
	return pl
}

// orderVariables cuts the variables into blocks of equal work, puts off those
// that touch another block to the next stage, and repeats. It returns the stages
// as runs of pl.variables.
func (pl *plan) orderVariables(g *graph, work []int64, threads int) (stages [][]run) {
	const putOff, placed = -1, -2
	block := make([]int32, len(work))
	left := sweepOrder(g.problem)
	pl.variables = make([]int32, 0, len(left))
	for {
		var total, before int64
		for _, v := range left {
			total += work[v]
		}
		blocks := parallel.Threads(threads, total)
		if blocks == 1 {
			break
		}
		for _, v := range left {
			block[v] = int32(before * int64(blocks) / (total + 1))
			before += work[v]
		}
		for r := g.problem.Variables(); r < int32(len(g.regions)); r++ {
			// The lowest and the highest block win by turns, so that all lose alike.
			scope, winner := g.scope(r), int32(putOff)
			for _, v := range scope {
				if block[v] >= 0 && (winner < 0 || (block[v] < winner) == (len(stages)%2 == 0)) {
					winner = block[v]
				}
			}
			for _, v := range scope {
				if block[v] >= 0 && block[v] != winner {
					block[v] = putOff
				}
			}
		}
		stage, start := make([]run, blocks), len(pl.variables)
		var spread, longest int64
		for _, v := range left {
			if b := block[v]; b >= 0 {
				if stage[b].to == 0 {
					stage[b].from = len(pl.variables)
				}
				pl.variables = append(pl.variables, v)
				stage[b].to = len(pl.variables)
				stage[b].work += work[v]
				spread, longest = spread+work[v], max(longest, stage[b].work)
			}
		}
		if saved := spread - longest; saved < max(parallel.Grain/2, total/16) {
			pl.variables = pl.variables[:start]
			break
		}
		stages = append(stages, stage)
		for _, v := range pl.variables[start:] {
			block[v] = placed
		}
		left = slices.DeleteFunc(left, func(v int32) bool { return block[v] == placed })
	}
	start := len(pl.variables)
	pl.variables = append(pl.variables, left...)
	return append(stages, []run{{from: start, to: len(pl.variables)}})
}

// sweepOrder returns the variables in their own order if that lets costs travel
// far in one pass, as the rows of a grid do, and otherwise breadth first.
func sweepOrder(p *problem.Problem) []int32 {
	order := make([]int32, 0, p.Variables())
	// A pass starts afresh at each variable that has no earlier neighbour.
	starts := 0
	for v := range p.Variables() {
		if incident := p.Incident(v); len(incident) > 0 && p.Scope(incident[0])[0] == v {
			starts++
		}
		order = append(order, v)
	}
	if starts <= 1+len(order)/16 {
		return order
	}
	reached := graphs.Queue{Held: make([]bool, len(order)), Came: order[:0]}
	for root := range p.Variables() {
		reached.Push(root)
		reached.Widen(len(order), p.Neighbours)
	}
	return reached.Came
}
