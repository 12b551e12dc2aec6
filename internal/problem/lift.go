package problem

import "slices"

// Lift returns the model's labelling that labels stands for.
func (p *Problem) Lift(labels []int32) []int {
	lifted := slices.Clone(p.modelFixed)
	for v, label := range labels {
		lifted[p.modelVariable[v]] = int(p.modelLabel[v][label])
	}
	for _, stage := range slices.Backward(p.substituted) {
		stage.restore(lifted)
	}
	return lifted
}

// Lower undoes [Problem.Lift]. A label that the problem lacks becomes its replacement, or else a
// near one.
func (p *Problem) Lower(lifted []int) []int32 {
	if len(p.replaced) > 0 {
		lifted = slices.Clone(lifted)
	}
	for _, r := range p.replaced {
		if lifted[r.Variable] == int(r.Label) {
			lifted[r.Variable] = int(r.By)
		}
	}
	labels := make([]int32, len(p.Labels))
	for v, kept := range p.modelLabel {
		place, _ := slices.BinarySearch(kept, int32(lifted[p.modelVariable[v]]))
		labels[v] = int32(min(place, len(kept)-1))
	}
	return labels
}

// LiftMarginals is [Problem.Lift] for a distribution over each variable's labels.
func (p *Problem) LiftMarginals(marginals [][]float64) [][]float64 {
	lifted := make([][]float64, len(p.modelFixed))
	for v, label := range p.modelFixed {
		lifted[v] = make([]float64, p.model.Labels(v))
		lifted[v][label] = 1
	}
	for v, kept := range p.modelLabel {
		mass := lifted[p.modelVariable[v]]
		clear(mass)
		for label, original := range kept {
			mass[original] = marginals[v][label]
		}
	}
	return lifted
}

// ModelVariable returns the model's variable that v stands for.
func (p *Problem) ModelVariable(v int32) int { return int(p.modelVariable[v]) }

// VariableFor undoes [Problem.ModelVariable]. It gives −1 for a variable that is fixed,
// and reports whether the model has it at all.
func (p *Problem) VariableFor(original int) (v int32, exists bool) {
	exists = original >= 0 && original < len(p.modelFixed)
	if place, found := slices.BinarySearch(p.modelVariable, int32(original)); found && exists {
		return int32(place), true
	}
	return -1, exists
}

// Undecided returns the labels that each of the model's variables may have, ascending. For one
// that others decide, that is nil.
func (p *Problem) Undecided() [][]int {
	labels := make([][]int, len(p.modelFixed))
	for v, label := range p.modelFixed {
		labels[v] = []int{label}
	}
	for _, stage := range p.substituted {
		for _, sub := range stage.list {
			labels[stage.modelVariable[sub.Variable]] = nil
		}
	}
	for v, kept := range p.modelLabel {
		labels[p.modelVariable[v]] = make([]int, len(kept))
		for i, label := range kept {
			labels[p.modelVariable[v]][i] = int(label)
		}
	}
	return labels
}
