package method

import (
	"math"

	"github.com/taut-mrf/taut/internal/bpsp"
)

// stepRule moves the multipliers of a decomposition.
type stepRule interface {
	// step follows the last subgradient, and returns the weight of its solution in
	// the averaged primal. It is number t, from 1, since the last subproblem was added,
	// and the round has reached the given part of its length.
	step(d *bpsp.Decomposition, t int, part float64) (weight float64)
}

// plainSteps are those of the paper: α/√t, in equations 5, 6 and 9.
type plainSteps struct{ alpha float64 }

func (s plainSteps) step(d *bpsp.Decomposition, t int, _ float64) float64 {
	weight := 1 / math.Sqrt(float64(t)) // α cancels in equation 9
	for i, slope := range d.Subgradient {
		d.Multipliers[i] += s.alpha * weight * slope
	}
	return weight
}

// heavySteps follow a running mean of the subgradients, in which those that swing to
// and fro cancel. So they can be long: many times what plain steps could be.
type heavySteps struct {
	size     float64 // at the start of a round
	velocity []float64
	swing    float64 // the running mean of the subgradient's squared length
}

// These were tuned on 30×30 grids of Dong's kind.
const (
	friction     = 0.043 // the newest subgradient's part in the mean
	lookAhead    = 0.6   // of the change in the mean, as in Nesterov's method
	roundCooling = 0.3   // the last step of a round, as a part of the first
	planarSteps  = 1.6   // relative to those of the trees
)

func (s *heavySteps) step(d *bpsp.Decomposition, _ int, part float64) float64 {
	s.velocity = append(s.velocity, make([]float64, len(d.Multipliers)-len(s.velocity))...)
	size, squares := s.size*math.Pow(roundCooling, part), 0.0
	move := func(from, to int, size float64) {
		multipliers, velocity := d.Multipliers[from:to], s.velocity[from:to]
		for i, slope := range d.Subgradient[from:to] {
			change := friction * (slope - velocity[i])
			if velocity[i] += change; math.Abs(velocity[i]) < 0x1p-100 { // denormal numbers are slow
				velocity[i] = 0
			}
			multipliers[i] += size * (velocity[i] + lookAhead*change)
			squares += slope * slope
		}
	}
	move(0, d.TreeMultipliers(), size)
	move(d.TreeMultipliers(), len(d.Multipliers), planarSteps*size)
	s.swing += friction * (squares - s.swing)
	return 1
}
