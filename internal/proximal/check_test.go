package proximal

import "fmt"

// Check returns an error if an invariant of [Program] is broken.
func (p *Program) Check() error {
	inequalities := 0
	for i, r := range p.rows {
		if r.multiplier < r.floor && r.multiplier != fresh {
			return fmt.Errorf("row %d has the multiplier %d", i, r.multiplier)
		}
		if r.floor == 0 {
			inequalities++
		}
	}
	if inequalities != len(p.known) {
		return fmt.Errorf("%d inequalities, but %d keys", inequalities, len(p.known))
	}
	loads := p.loads(func(row) bool { return true })
	for v, centre := range p.centres {
		want := int64(centre) - (p.steps(p.costs[2*v]) - loads[2*v]) + (p.steps(p.costs[2*v+1]) - loads[2*v+1])
		if p.values[2*v] != want || p.values[2*v+1] != one-want {
			return fmt.Errorf("variable %d has the values %v, but should have %d", v, p.values[2*v:][:2], want)
		}
	}
	return nil
}
