// Package survey measures the size and structure of a model.
package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/mrf"
)

// Survey describes a model.
type Survey struct {
	Variables int         `json:"variables"`
	MinLabels int         `json:"min_labels"`
	MaxLabels int         `json:"max_labels"`
	Factors   int         `json:"factors"`
	MaxArity  int         `json:"max_arity"`
	Arities   map[int]int `json:"factors_by_arity"`
	// Shared tables count once.
	Tables    int `json:"tables"`
	Entries   int `json:"entries"`
	Forbidden int `json:"forbidden_entries"`

	Components int    `json:"components"`
	MaxDegree  int    `json:"max_degree"` // factors that join one variable to others
	Shape      string `json:"structure"`
}

// Of surveys the model's first factors, as many as are given.
func Of(model *mrf.Model, factors int) Survey {
	s := Survey{Variables: model.Variables(), Factors: factors, Arities: map[int]int{}}
	for v := range model.Variables() {
		s.MinLabels, s.MaxLabels = min(cmp.Or(s.MinLabels, math.MaxInt), model.Labels(v)), max(s.MaxLabels, model.Labels(v))
	}
	counted, degree := make([]bool, model.Tables()), make([]int, model.Variables())
	field, _ := model.Field()
	pairs, larger := make([]pair, 0, factors), [][]int32{}
	for f := range factors {
		scope, table := model.Scope(f), model.TableOf(f)
		s.Arities[len(scope)]++
		id := table.ID()
		if field != nil { // its edges share the term
			id = min(id, mrf.TableID(field.Variables))
		}
		if s.MaxArity = max(s.MaxArity, len(scope)); !counted[id] {
			counted[id] = true
			s.Tables, s.Entries, s.Forbidden = s.Tables+1, s.Entries+table.Size(), s.Forbidden+forbidden(model, table)
		}
		if len(scope) < 2 {
			continue
		}
		for _, v := range scope {
			degree[v]++
			s.MaxDegree = max(s.MaxDegree, degree[v])
		}
		if len(scope) == 2 {
			pairs = append(pairs, pair(min(scope[0], scope[1]))<<32|pair(max(scope[0], scope[1])))
		} else {
			larger = append(larger, scope)
		}
	}
	slices.Sort(pairs)
	s.findShape(slices.Compact(pairs), larger)
	return s
}

func forbidden(model *mrf.Model, table mrf.Table) int {
	if _, exact := model.Exact(); exact {
		return count(table.ExactCosts(), mrf.Forbidden)
	}
	return count(table.Costs(), math.Inf(1))
}

func count[T comparable](values []T, wanted T) (found int) {
	for _, x := range values {
		if x == wanted {
			found++
		}
	}
	return found
}

// pair holds two variables, the lower in the upper half.
type pair int64

func (p pair) ends() (u, v int32) { return int32(p >> 32), int32(p) }

// findShape is given each pair once, in order.
func (s *Survey) findShape(pairs []pair, larger [][]int32) {
	joined, cycles := graph.NewSides(int32(s.Variables)), false
	s.Components = s.Variables
	join := func(u, v int32) {
		u, _ = joined.Root(u)
		if v, _ = joined.Root(v); u == v {
			cycles = true
		} else {
			joined.Join(u, v, 0)
			s.Components--
		}
	}
	for _, p := range pairs {
		join(p.ends())
	}
	for _, scope := range larger {
		for _, v := range scope[1:] {
			join(scope[0], v)
		}
	}
	switch width := gridWidth(s.Variables, pairs); {
	case !cycles:
		s.Shape = "no cycles"
	case len(larger) > 0:
		s.Shape = "higher-order, with cycles"
	case width > 0:
		s.Shape = fmt.Sprintf("%dx%d grid", s.Variables/width, width)
	case len(pairs) == s.Variables*(s.Variables-1)/2:
		s.Shape = "complete graph"
	default:
		s.Shape = "pairwise, with cycles"
	}
}

// gridWidth returns the length of a row if the pairs make a grid numbered by rows,
// or else 0.
func gridWidth(variables int, pairs []pair) int {
	if len(pairs) < 2 {
		return 0
	}
	_, width := pairs[1].ends()
	if variables%int(width) != 0 || len(pairs) != 2*variables-int(width)-variables/int(width) {
		return 0
	}
	for _, p := range pairs {
		if u, v := p.ends(); v-u != width && (v-u != 1 || v%width == 0) {
			return 0
		}
	}
	return int(width)
}
