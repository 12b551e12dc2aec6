package problem

import (
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/kernel"
	"github.com/taut-mrf/taut/internal/numeric"
)

// New returns the problem for the scale's model. Labels that a unary factor
// forbids are left out, and a variable in no factor is fixed to label 0.
func New(scale *Scale) *Problem {
	model, labels := scale.model, allCounts(scale)
	if field, _ := model.Field(); field == nil {
		kernel.Fill(labels, 1)
		for f := range model.Factors() {
			for _, v := range model.Scope(f) {
				labels[v] = int32(model.Labels(int(v)))
			}
		}
	}
	return withAllowed(scale, labels)
}

// NewWhole is [New], but has every allowed labelling.
func NewWhole(scale *Scale) *Problem { return withAllowed(scale, allCounts(scale)) }

// Within returns the problem over the kept labels of each of the model's variables; nil keeps all.
func Within(scale *Scale, kept [][]int32) *Problem {
	labels := allCounts(scale)
	if slices.ContainsFunc(kept, func(labels []int32) bool { return labels == nil }) {
		all := allLabels(labels)
		for v, labels := range kept {
			if labels != nil {
				all[v] = labels
			}
		}
		kept = all
	}
	return fromModel(scale, labels, kept)
}

func allCounts(scale *Scale) []int32 {
	labels := make([]int32, scale.model.Variables())
	for v := range labels {
		labels[v] = int32(scale.model.Labels(v))
	}
	return labels
}

func withAllowed(scale *Scale, labels []int32) *Problem {
	kept, feasible := allowedLabels(scale, labels)
	p := fromModel(scale, labels, kept)
	if !feasible {
		p.Floor = math.Inf(1)
	}
	return p
}

func fromModel(scale *Scale, labels []int32, kept [][]int32) *Problem {
	model, edges := scale.model, fieldTables{byWeight: map[float64]*[]float64{}}
	field, _ := model.Field()
	var shared [][]float64
	if model.Tables() < model.Factors() {
		shared = make([][]float64, model.Tables())
	}
	var scratch []float64
	p, r := assemble(outer{
		labels:  labels,
		factors: model.Factors(),
		scope:   model.Scope,
		table: func(f int) source {
			if field != nil && f >= field.Variables {
				return edges.source(scale, f)
			}
			from := source{scope: model.Scope(f), width: 1}
			if len(from.scope) > 0 {
				from.width = int(labels[from.scope[len(from.scope)-1]])
			}
			from.entries, from.shift = scale.Excesses(model.TableOf(f), &scratch)
			return from
		},
		reuse: func(f int) *[]float64 {
			if field != nil && f >= field.Variables {
				return edges.reuse(field.Weigh(f-field.Variables, 1))
			}
			if shared == nil {
				return nil
			}
			return &shared[model.TableOf(f).ID()]
		},
	}, kept, newLists(0, 0))
	p.modelVariable, p.modelLabel = make([]int32, 0, len(p.Labels)), make([][]int32, 0, len(p.Labels))
	p.model, p.modelFixed = model, make([]int, len(labels))
	for v, inner := range r.Inner {
		if inner < 0 {
			p.modelFixed[v] = int(kept[v][0])
		} else {
			p.modelVariable = append(p.modelVariable, int32(v))
			p.modelLabel = append(p.modelLabel, kept[v])
		}
	}
	return p
}

// allowedLabels lists each variable's labels that no unary factor forbids. If
// that leaves one with none, it keeps its last ones, and feasible is false.
func allowedLabels(scale *Scale, labels []int32) (kept [][]int32, feasible bool) {
	model := scale.model
	kept = allLabels(labels)
	feasible = true
	var scratch []float64
	for f := range model.Factors() {
		scope := model.Scope(f)
		if len(scope) != 1 {
			continue
		}
		costs, _ := scale.Excesses(model.TableOf(f), &scratch)
		forbidden := func(label int32) bool { return math.IsInf(costs[label], 1) }
		if !slices.ContainsFunc(kept[scope[0]], forbidden) {
			continue
		}
		if left := slices.DeleteFunc(slices.Clone(kept[scope[0]]), forbidden); len(left) > 0 {
			kept[scope[0]] = left
		} else {
			feasible = false
		}
	}
	return kept, feasible
}

// Restrict returns the problem over the kept labels, as [Restriction.Kept]
// describes them.
func (p *Problem) Restrict(kept [][]int32) (*Problem, *Restriction) {
	return p.restrict(kept, newLists(0, 0))
}

func (p *Problem) restrict(kept [][]int32, extra lists) (*Problem, *Restriction) {
	return p.derive(outer{
		labels:  p.Labels,
		factors: len(p.Tables),
		scope:   func(f int) []int32 { return p.Scope(int32(f)) },
		table:   func(f int) source { return p.source(int32(f), p.Tables[f]) },
		reuse:   func(f int) *[]float64 { return &p.Tables[f] },
	}, kept, extra)
}

// derive assembles a problem from factors over p's variables, with its way back to the model.
func (p *Problem) derive(from outer, kept [][]int32, extra lists) (*Problem, *Restriction) {
	inner, r := assemble(from, kept, extra)
	inner.substituted, inner.replaced = p.substituted, p.replaced
	inner.Floor = numeric.AddDown(inner.Floor, p.Floor)
	inner.model, inner.modelFixed = p.model, slices.Clone(p.modelFixed)
	for v, labels := range kept {
		modelLabel := p.modelLabel[v]
		if r.Inner[v] < 0 {
			inner.modelFixed[p.modelVariable[v]] = int(modelLabel[labels[0]])
			continue
		}
		if len(labels) < len(modelLabel) {
			modelLabel = make([]int32, len(labels))
			for i, label := range labels {
				modelLabel[i] = p.modelLabel[v][label]
			}
		}
		inner.modelVariable = append(inner.modelVariable, p.modelVariable[v])
		inner.modelLabel = append(inner.modelLabel, modelLabel)
	}
	return inner, r
}

func (p *Problem) source(f int32, entries []float64) source {
	scope := p.Scope(f)
	return source{scope: scope, entries: entries, width: p.Width(scope[len(scope)-1])}
}

// Narrower returns a function that copies the kept entries of src, which is laid
// out like p's factor f, to dst, laid out like the factor that f turns into.
func (p *Problem) Narrower(r *Restriction) func(dst, src []float64, f int32) {
	g := gatherer{Restriction: r, outerLabels: p.Labels}
	return func(dst, src []float64, f int32) { g.gather(dst, p.source(f, src)) }
}

// Largest returns the largest finite cost, and a sum that no allowed labelling's is above.
func (p *Problem) Largest() (largest, total float64) {
	total = p.Floor
	for f := range p.Factors() {
		cost := p.LargestIn(f)
		largest, total = max(largest, cost), total+cost
	}
	return largest, total * (1 + 0x1p-20)
}

// LargestIn returns the largest finite cost of a factor, or 0.
func (p *Problem) LargestIn(f int32) (largest float64) {
	for _, cost := range p.Tables[f] {
		if cost > largest && cost <= math.MaxFloat64 {
			largest = cost
		}
	}
	return largest
}

// Forbids reports whether any entry is +Inf.
func (p *Problem) Forbids() bool {
	for f, table := range p.Tables {
		scope := p.Scope(int32(f))
		for row := range slices.Chunk(table, p.Width(scope[len(scope)-1])) {
			if slices.Contains(row[:p.Labels[scope[len(scope)-1]]], math.Inf(1)) {
				return true
			}
		}
	}
	return false
}

// ForbidAbove returns the problem in which costs above the ceiling are +Inf. It
// differs from p only for labellings whose excess is above that too.
func (p *Problem) ForbidAbove(ceiling float64) *Problem {
	inner := *p
	inner.Tables = slices.Clone(p.Tables)
	copies := map[*float64][]float64{} // keeps shared tables shared
	for f, table := range p.Tables {
		if !slices.ContainsFunc(table, func(cost float64) bool { return cost > ceiling && cost <= math.MaxFloat64 }) {
			continue
		}
		if copies[&table[0]] == nil {
			forbidding := slices.Clone(table)
			for i, cost := range table {
				if cost > ceiling {
					forbidding[i] = math.Inf(1)
				}
			}
			copies[&table[0]] = forbidding
		}
		inner.Tables[f] = copies[&table[0]]
	}
	return &inner
}

func allLabels(counts []int32) [][]int32 {
	var all []int32
	kept := make([][]int32, len(counts))
	for v, count := range counts {
		for len(all) < int(count) {
			all = append(all, int32(len(all)))
		}
		kept[v] = all[:count]
	}
	return kept
}

// WithFactors returns the problem with a factor of zeros on each of the scopes that has none.
func (p *Problem) WithFactors(scopes [][]int32) *Problem {
	if len(scopes) == 0 {
		return p
	}
	extra := newLists(len(scopes), 2*len(scopes))
	for _, scope := range scopes {
		extra.items = append(extra.items, scope...)
		extra.endList()
	}
	inner, _ := p.restrict(allLabels(p.Labels), extra)
	return inner
}
