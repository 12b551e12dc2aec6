// Package presolve shrinks a problem by rules that keep one of its best labellings.
//
// The least cost never rises, so a bound on the smaller problem holds for the larger. Its
// labellings lift to the model, and problem.Problem.Lower takes one down to another that costs
// no more.
package presolve

import (
	"context"

	"github.com/taut-mrf/taut/internal/problem"
)

// Rules is a set of rules.
type Rules uint

// The rules.
const (
	Propagation Rules = 1 << iota // drops a label that some factor always forbids
	DeadEnds                      // drops a label that another is never worse than (Goldstein 1994)
	Functional                    // eliminates a variable whose label another's settles
	LowDegree                     // eliminates a variable whose neighbours make a small table
	Roof                          // fixes spins by roof duality (Hammer, Hansen and Simeone 1984)
	Submodular                    // for the caller: see [MinimumCut]
	Components                    // for the caller, who solves them apart

	All Rules = 1<<iota - 1
)

const (
	// A pass is worth making if it removes this part of the variables or labels. So all
	// of them together take linear time.
	leastPart = 16
	// Each pass of eliminations rounds the costs, and the errors must stay within a proof's tolerance.
	mostSubstitutions = 24
)

// Reduce applies the rules until they gain little, and counts its work. Labellings above the
// ceiling are of no interest. It returns nil if there are no others.
func Reduce(ctx context.Context, p *problem.Problem, ceiling float64, rules Rules) (reduced *problem.Problem, work int64) {
	for pass, idle := 0, 0; idle < 2 && p.Variables() > 0 && ctx.Err() == nil; pass++ {
		next := p
		if pass%2 == 0 {
			d := newDomains(p, ceiling)
			if work += d.narrow(ctx, rules); d.isEmpty {
				return nil, work
			}
			if leastPart*d.dropped >= d.labels {
				next = p.Replace(d.kept, d.replacements)
			}
		} else if p.Substitutions() < mostSubstitutions {
			e := newEliminator(p, ceiling)
			if work += e.choose(rules); leastPart*len(e.list) >= int(p.Variables()) {
				next = p.Substitute(e.list)
			}
		}
		if idle++; next != p {
			work += 2000*int64(p.Factors()) + 10*int64(next.Entries())
			p, idle = next, 0
		}
	}
	return p, work
}
