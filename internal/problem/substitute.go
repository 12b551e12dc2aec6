package problem

import (
	"slices"

	"github.com/taut-mrf/taut/mrf"
)

// Replacement says that a labelling loses nothing if a variable has one label in place of another.
type Replacement struct{ Variable, Label, By int32 }

// Replace is [Problem.Restrict] where some of the other labels have replacements, which apply in
// their order.
func (p *Problem) Replace(kept [][]int32, replacements []Replacement) *Problem {
	inner, _ := p.Restrict(kept)
	inner.replaced = slices.Grow(slices.Clip(p.replaced), len(replacements))
	for _, r := range replacements {
		labels := p.modelLabel[r.Variable]
		inner.replaced = append(inner.replaced, Replacement{p.modelVariable[r.Variable], labels[r.Label], labels[r.By]})
	}
	return inner
}

// Substitution makes a variable's label a function of those of its context.
type Substitution struct {
	Variable int32
	Context  []int32 // ascending, and each in a factor with the variable
	Choice   []int32 // by labelling of the context, the last changing fastest
}

// substitutions are in the variables and labels of the problem that they were made in.
type substitutions struct {
	list          []Substitution
	modelVariable []int32
	modelLabel    [][]int32
}

func (s *substitutions) restore(lifted []int) {
	for _, sub := range s.list {
		index := 0
		for _, u := range sub.Context {
			label, _ := slices.BinarySearch(s.modelLabel[u], int32(lifted[s.modelVariable[u]]))
			index = index*len(s.modelLabel[u]) + label
		}
		lifted[s.modelVariable[sub.Variable]] = int(s.modelLabel[sub.Variable][sub.Choice[index]])
	}
}

// Substitutions returns how many calls of [Problem.Substitute] have led to the problem.
func (p *Problem) Substitutions() int { return len(p.substituted) }

// Substitute returns the problem without some variables, no two of which share a factor. In
// each of their factors, the context takes their place.
func (p *Problem) Substitute(list []Substitution) *Problem {
	kept, within := allLabels(p.Labels), make([]*Substitution, p.Factors())
	for i, sub := range list {
		kept[sub.Variable], within[sub.Variable] = kept[sub.Variable][sub.Choice[0]:][:1], &list[i]
		for _, f := range p.Incident(sub.Variable) {
			within[f] = &list[i]
		}
	}
	scopes := newLists(len(within), len(p.scopes.items))
	for f, sub := range within {
		start := len(scopes.items)
		if scopes.items = append(scopes.items, p.Scope(int32(f))...); sub != nil && len(sub.Context) > 0 {
			scopes.items = append(scopes.items, sub.Context...)
			scope := slices.DeleteFunc(scopes.items[start:], func(v int32) bool { return v == sub.Variable })
			slices.Sort(scope)
			scopes.items = scopes.items[:start+len(slices.Compact(scope))]
		}
		scopes.endList()
	}
	var table []float64
	labels := make([]int32, p.Variables())
	inner, _ := p.derive(outer{
		labels: p.Labels, factors: len(within),
		scope: func(f int) []int32 { return scopes.at(int32(f)) },
		table: func(f int) source {
			sub, scope := within[f], scopes.at(int32(f))
			if sub == nil || len(sub.Context) == 0 {
				return p.source(int32(f), p.Tables[f])
			}
			table = table[:0]
			for more := true; more; more = p.Next(scope, labels) {
				index := int32(0)
				for _, u := range sub.Context {
					index = index*p.Labels[u] + labels[u]
				}
				labels[sub.Variable] = sub.Choice[index]
				table = append(table, p.Tables[f][p.Entry(int32(f), labels)])
			}
			return source{scope: scope, entries: table, width: int(p.Labels[scope[len(scope)-1]])}
		},
		reuse: func(f int) *[]float64 {
			if within[f] != nil {
				return nil
			}
			return &p.Tables[f]
		},
	}, kept, newLists(0, 0))
	inner.substituted = append(slices.Clip(p.substituted), substitutions{list, p.modelVariable, p.modelLabel})
	return inner
}

// Next steps the labels of some variables, the last fastest. It reports false when they are all 0 again.
func (p *Problem) Next(scope, labels []int32) bool {
	for _, v := range slices.Backward(scope) {
		if labels[v]++; labels[v] < p.Labels[v] {
			return true
		}
		labels[v] = 0
	}
	return false
}

// Model returns a model with the costs of some ascending variables, which share no factor with others.
func (p *Problem) Model(variables []int32) *mrf.Model {
	b := mrf.NewBuilder()
	for _, v := range variables {
		b.AddVariable(int(p.Labels[v]))
	}
	var (
		costs []float64
		scope []int
	)
	add := func(f int32) {
		costs, scope = costs[:0], scope[:0]
		for _, v := range p.Scope(f) {
			place, _ := slices.BinarySearch(variables, v)
			scope = append(scope, place)
		}
		last := p.Scope(f)[len(scope)-1]
		for row := range slices.Chunk(p.Tables[f], p.Width(last)) {
			costs = append(costs, row[:p.Labels[last]]...)
		}
		b.Add(costs, scope...)
	}
	for _, v := range variables {
		add(v)
		for f := p.leading[v]; f < p.leading[v+1]; f++ {
			add(f)
		}
	}
	model, err := b.Build()
	if err != nil {
		panic(err)
	}
	return model
}
