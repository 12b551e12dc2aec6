package primal

import "github.com/taut-mrf/taut/internal/problem"

// RoundByExpectation labels the variables of a pairwise problem in order. Each takes
// the label of least expected cost, given those before it and the marginals of those
// after (Ravikumar and Lafferty 2006). So the labelling costs no more than independent
// draws from the marginals do on average. No entry counts for more than never.
func RoundByExpectation(p *problem.Problem, marginals [][]float64, never float64, labels []int32) {
	for v := range p.Variables() {
		best := 0.0
		for label := range p.Labels[v] {
			cost := min(never, p.Tables[v][label])
			for _, f := range p.Incident(v) {
				table, scope := p.Tables[f], p.Scope(f)
				if u := scope[0]; u < v {
					cost += min(never, table[int(labels[u])*p.Width(v)+int(label)])
					continue
				}
				row := table[int(label)*p.Width(scope[1]):]
				for other, mass := range marginals[scope[1]] {
					cost += mass * min(never, row[other])
				}
			}
			if label == 0 || cost < best {
				labels[v], best = label, cost
			}
		}
	}
}
