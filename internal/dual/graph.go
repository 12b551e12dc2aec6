package dual

import (
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/internal/problem"
)

// Cycle lists three or four variables, each of which has a pair factor with the
// next, and the last with the first. A triangle ends in −1.
type Cycle [4]int32

// Variables returns the cycle without the −1.
func (c *Cycle) Variables() []int32 {
	if c[3] < 0 {
		return c[:3]
	}
	return c[:]
}

// graph is the part of a state that never changes, and that clones share.
// Regions are numbered as the problem's factors, and then come the cycles.
type graph struct {
	problem *problem.Problem
	cycles  []Cycle
	regions []region
	links   []link  // grouped by child
	down    []int32 // links, grouped by parent; a cycle's go round it
	rowMaps []int32
	ways    []kernel.Way // by link, for those among few labels
	plan    plan

	// margin·|message| covers the rounding error that the message causes in its
	// parent's belief. The child pays it, where it has slack to spare.
	margin float64

	memorySize                               int
	largestBelief, largestChild, largestPath int
}

type region struct {
	memory      int
	size, width int32 // of its table, and of a row; 0 for a cycle

	up, parents    int32 // its links to parents are links[up:][:parents]
	down, children int32 // those from children are listed in down[down:][:children]

	// Links before earlierEnd have a parent that is touched earlier in a forward
	// pass, and links from laterStart one that is touched later.
	earlierEnd, laterStart int32
	work                   int32      // of an update
	weight                 [2]float32 // by direction: the share that a parent gets

	holds   bool // it has a held table
	fewPair bool // it is a pair of few labels
	few     bool // all its links to parents have ways
}

// route says how a parent's belief is minimised down to a child.
type route uint8

const (
	pairToFirst route = iota
	pairToLast
	tableToRows    // the child lacks the table's last variable
	tableToColumns // the child has it
	cycleToPair
)

type link struct {
	memory        int
	parent, child int32
	size          int32
	rowMap        int32 // where the parent's rows lie in the child, as an index into rowMaps
	slot          int32 // its place among the parent's children
	route         route
	few           bool // it has a way
}

func newGraph(p *problem.Problem, cycles []Cycle, threads int) *graph {
	g := &graph{problem: p, cycles: cycles, regions: make([]region, int(p.Factors())+len(cycles))}
	children := make([]int32, 0, 2*len(g.regions)+2*len(cycles))
	mostChildren := int32(0)
	for r := range g.regions {
		region := &g.regions[r]
		region.down = int32(len(children))
		children = g.appendChildren(children, int32(r))
		region.children = int32(len(children)) - region.down
		mostChildren = max(mostChildren, region.children)
	}
	// n additions err by at most n·Unit·(|result| + 2Σ|messages|).
	g.margin = float64(2*mostChildren+6) * numeric.Unit
	for _, child := range children {
		g.regions[child].parents++
	}
	g.layOut()
	g.countWork(children)
	g.plan = newPlan(g, threads)
	g.connect(children)
	g.mapRows()
	g.findWays()
	return g
}

func (g *graph) isCycle(r int32) bool { return r >= g.problem.Factors() }

// scope returns the variables of a region.
func (g *graph) scope(r int32) []int32 {
	if g.isCycle(r) {
		return g.cycles[r-g.problem.Factors()].Variables()
	}
	return g.problem.Scope(r)
}

func (g *graph) parentLinks(r *region) []link { return g.links[r.up:][:r.parents] }
func (g *graph) childLinks(r *region) []int32 { return g.down[r.down:][:r.children] }

func (g *graph) appendChildren(children []int32, r int32) []int32 {
	scope := g.scope(r)
	switch {
	case g.isCycle(r):
		for i, v := range scope {
			children = append(children, g.problem.Pair(v, scope[(i+1)%len(scope)]))
		}
	case len(scope) == 2:
		children = append(children, scope...)
	case len(scope) > 2:
		children = g.appendSubsets(children, r)
	}
	return children
}

// appendSubsets appends the factors within f that lie in no larger one.
func (g *graph) appendSubsets(children []int32, f int32) []int32 {
	p, start := g.problem, len(children)
	children = p.AppendWithin(children, p.Scope(f))
	within := children[start:]
	slices.SortStableFunc(within, func(a, b int32) int { return len(p.Scope(b)) - len(p.Scope(a)) })
	children = children[:start]
	for _, candidate := range within[1:] { // the first is f itself
		holdsIt := func(larger int32) bool {
			return !slices.ContainsFunc(p.Scope(candidate), func(v int32) bool { return !slices.Contains(p.Scope(larger), v) })
		}
		if !slices.ContainsFunc(children[start:], holdsIt) {
			children = append(children, candidate)
		}
	}
	return children
}

// layOut gives each factor its links and its block of memory.
func (g *graph) layOut() {
	p, up := g.problem, int32(0)
	for f := range p.Factors() {
		r, scope := &g.regions[f], p.Scope(f)
		r.size, r.width = int32(len(p.Tables[f])), int32(p.Width(scope[len(scope)-1]))
		r.up, r.memory = up, g.memorySize
		up += r.parents
		r.fewPair = len(scope) == 2 && g.hasFewLabels(scope)
		if r.holds = len(scope) == 1 || r.parents > 0 || r.fewPair; r.holds {
			g.memorySize += int(r.parents+1) * int(r.size)
			g.largestChild = max(g.largestChild, int(r.size))
		}
		g.largestBelief = max(g.largestBelief, int(r.size))
	}
	for i := range g.cycles {
		g.largestPath = max(g.largestPath, pathSize(p, &g.cycles[i]))
	}
}

// pathSize returns the size of the largest table over two variables of a cycle.
func pathSize(p *problem.Problem, c *Cycle) int {
	widest, second := 0, 0
	for _, v := range c.Variables() {
		widest, second = max(widest, p.Width(v)), max(second, min(widest, p.Width(v)))
	}
	return widest * second
}

// callWork is what a kernel call costs, in table entries.
const callWork = 40

// countWork estimates the work of each update.
func (g *graph) countWork(children []int32) {
	for r := range g.regions {
		region := &g.regions[r]
		pull := g.marginalWork(int32(r))
		for _, c := range children[region.down:][:region.children] {
			child := &g.regions[c]
			child.work = int32(min(1<<30, int64(child.work)+pull/2+int64(child.size)+callWork/2))
		}
	}
}

// marginalWork estimates the work of minimising a region's belief.
func (g *graph) marginalWork(r int32) int64 {
	if g.isCycle(r) {
		return CycleWork(g.problem, &g.cycles[r-g.problem.Factors()])
	}
	region := &g.regions[r]
	return (int64(region.size) + callWork) * int64(max(1, region.children-1))
}

// CycleWork estimates the work of one message from a cluster.
func CycleWork(p *problem.Problem, c *Cycle) int64 {
	a, b, d := int64(p.Width(c[0])), int64(p.Width(c[1])), int64(p.Width(c[2]))
	if c[3] < 0 {
		return a*b*d + 2*callWork
	}
	// The way round passes through a table over either diagonal.
	e := int64(p.Width(c[3]))
	return max(a*d*(b+e), b*e*(a+d)) + 3*callWork
}

// keptShare is the part of its belief that a region never hands on. It is far
// more than the margins on its messages, so that those on bad labels, which may
// be huge, do not lower the bound.
const keptShare = 0x1p-20

// connect makes the links, and sorts each child's by when their parents are touched.
func (g *graph) connect(children []int32) {
	position := g.plan.position
	// A link's class is 0 if its parent is touched only earlier, 2 if only later.
	class := make([]uint8, len(children))
	next := make([][3]int32, len(g.regions))
	for r := range g.regions {
		parent := &g.regions[r]
		first, last := int32(len(position)), int32(-1)
		if parent.parents > 0 {
			first, last = position[r], position[r]
		}
		for _, c := range children[parent.down:][:parent.children] {
			first, last = min(first, position[c]), max(last, position[c])
		}
		for i := parent.down; i < parent.down+parent.children; i++ {
			switch position[children[i]] {
			case first:
				class[i] = 2
			case last:
			default:
				class[i] = 1
			}
			next[children[i]][class[i]]++
		}
	}
	for r := range g.regions {
		region, count := &g.regions[r], next[r]
		region.laterStart, region.earlierEnd = count[0], count[0]+count[1]
		next[r] = [3]int32{0, region.laterStart, region.earlierEnd}
		var later, earlier int32
		for _, c := range children[region.down:][:region.children] {
			if position[c] > position[r] {
				later++
			} else {
				earlier++
			}
		}
		weight := func(takers, children int32) float32 {
			return (1 - keptShare) / float32(max(1, children+max(takers, region.parents-takers)))
		}
		region.weight[forward] = weight(region.parents-region.laterStart, later)
		region.weight[backward] = weight(region.earlierEnd, earlier)
	}
	g.links, g.down = make([]link, len(children)), make([]int32, len(children))
	for r := range g.regions {
		parent := &g.regions[r]
		for slot := range parent.children {
			i := parent.down + slot
			child := &g.regions[children[i]]
			place := next[children[i]][class[i]]
			next[children[i]][class[i]]++
			g.down[i] = child.up + place
			g.links[child.up+place] = link{
				memory: child.memory + int(place)*int(child.size),
				parent: int32(r), child: children[i], size: child.size, slot: slot,
			}
		}
	}
}
