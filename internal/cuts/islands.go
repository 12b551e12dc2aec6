package cuts

import (
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
	"github.com/taut-mrf/taut/internal/proximal"
)

const outside = -1

// Islands solves the parts within radius of where the labelling has slack, and returns
// the bound that this gives (Savchynskyy et al. 2013). It changes the labelling to their
// solutions, and reports whether a larger radius could give other islands.
//
// An island takes back the multipliers of the rows that lie in it, and its border is
// free. If the labelling is still best in each, the bound is its cost.
func (r *Relaxation) Islands(labels []int32, radius int, solve problem.Solver) (bound float64, canGrow bool) {
	chosen := r.chosen(labels)
	if chosen == nil {
		return 0, false
	}
	island, count, canGrow := r.findIslands(chosen, radius)
	islandOfRow := func(row []proximal.Literal) int32 {
		if first := island[row[0]>>1]; first != outside && !slices.ContainsFunc(row, func(l proximal.Literal) bool { return island[l>>1] != first }) {
			return first
		}
		return outside
	}
	// What is left of the costs once the other rows have had theirs.
	left := make([]float64, len(r.prices))
	total := r.program.Price(left, func(row []proximal.Literal) bool { return islandOfRow(row) == outside })
	total.Add(r.constant)
	// An island's floor is its share of the program's bound.
	members, floors, costs := make([][]proximal.Literal, count), make([]numeric.Sum, count), make([]numeric.Sum, count)
	for column, l := range chosen {
		if in := island[column]; in == outside {
			total.Add(min(left[l], left[l^1]))
		} else {
			members[in] = append(members[in], l)
			floors[in].Add(min(r.prices[l], r.prices[l^1]))
			costs[in].Add(left[l])
		}
	}
	for row, multiplier := range r.program.Rows() {
		if in := islandOfRow(row); in != outside {
			floors[in].Add(multiplier)
		}
	}
	for in := range members {
		// A literal that is dearer than all the island's slack cannot pay.
		floor := floors[in].Lower()
		slack := max(0, -numeric.AddDown(floor, -costs[in].Value())*(1+0x1p-20))
		total.Add(r.reduce(members[in], left, slack).Settle(labels, floor, slack, solve))
	}
	r.work += 100 * int64(len(chosen))
	return problem.Certain(&total), canGrow
}

// dearness returns at most how much more a literal's price is than its opposite's.
func (r *Relaxation) dearness(l proximal.Literal) float64 {
	return numeric.AddDown(r.prices[l], -r.prices[l^1])
}

// findIslands returns the island of each column.
func (r *Relaxation) findIslands(chosen []proximal.Literal, radius int) (ofColumn []int32, count int, canGrow bool) {
	near := graph.NewQueue(r.vertices())
	r.slackColumns(chosen, func(l proximal.Literal) {
		for _, v := range r.scope(int32(l >> 1)) {
			near.Push(v)
		}
	})
	canGrow = near.Widen(radius, r.neighbours)
	island, members := graph.Components(near.Held, r.neighbours)
	ofColumn = make([]int32, len(chosen))
	for column := range ofColumn {
		scope := r.scope(int32(column))
		if ofColumn[column] = island[scope[0]]; slices.ContainsFunc(scope, func(v int32) bool { return !near.Held[v] }) {
			ofColumn[column] = outside
		}
	}
	return ofColumn, len(members), canGrow
}

// slackColumns calls visit with a literal of each column that is chosen at its dearer
// price, or is in a row with a multiplier and more than one true literal.
func (r *Relaxation) slackColumns(chosen []proximal.Literal, visit func(proximal.Literal)) {
	for _, l := range chosen {
		if r.prices[l] > r.prices[l^1] {
			visit(l)
		}
	}
	for row := range r.program.Rows() {
		count := 0
		for _, l := range row {
			if chosen[l>>1] == l {
				count++
			}
		}
		for i := 0; i < len(row) && count > 1; i++ {
			visit(row[i])
		}
	}
}
