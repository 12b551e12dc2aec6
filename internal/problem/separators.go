package problem

import "slices"

// Each factor is intersected with at most this many earlier ones for each pair of
// variables that they share, which keeps the work linear.
const separatorWindow = 8

// WithSeparators returns the problem with a factor, of zeros if it is new, on each
// set of two or more variables that two larger factors have in common. Through it
// they agree on those variables jointly, which tightens the relaxation.
func (p *Problem) WithSeparators() *Problem {
	holders := map[[2]int32][]int32{}
	separators := newLists(0, 0)
	for f := p.Variables(); f < p.Factors(); f++ {
		scope := p.Scope(f)
		if len(scope) < 3 {
			continue
		}
		for i, u := range scope {
			for _, v := range scope[i+1:] {
				earlier := holders[[2]int32{u, v}]
				for _, other := range earlier {
					start := len(separators.items)
					for _, w := range scope {
						if slices.Contains(p.Scope(other), w) {
							separators.items = append(separators.items, w)
						}
					}
					// Of the pairs in an intersection, its first one adds it.
					if common := separators.items[start:]; common[0] == u && common[1] == v && p.Find(common...) < 0 {
						separators.endList()
					} else {
						separators.items = separators.items[:start]
					}
				}
				holders[[2]int32{u, v}] = append(earlier[max(0, len(earlier)+1-separatorWindow):], f)
			}
		}
	}
	if len(separators.items) == 0 {
		return p
	}
	inner, _ := p.restrict(allLabels(p.Labels), separators)
	return inner
}
