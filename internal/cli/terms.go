package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/mrf"
)

// userTerms is a labelling as the model's file would put it.
type userTerms struct {
	Assignment assignment `json:"assignment,omitempty"`
	Spins      []int      `json:"spins,omitempty"`
}

// assignment pairs each variable's name with its label's name, or else its index.
// In JSON it is an object, in the order of the variables.
type assignment [][2]any

func (a assignment) MarshalJSON() ([]byte, error) {
	members := make([]string, len(a))
	for v, pair := range a {
		name, _ := json.Marshal(pair[0])
		label, _ := json.Marshal(pair[1])
		members[v] = string(name) + ":" + string(label)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (in *input) userTerms(labels []int) (terms userTerms) {
	for v, label := range labels {
		switch names := in.Model.LabelNames(v); {
		case in.Spins != nil:
			terms.Spins = append(terms.Spins, in.Spins[label])
		case names != nil:
			terms.Assignment = append(terms.Assignment, [2]any{in.VariableName(v), names[label]})
		case in.Model.HasNames():
			terms.Assignment = append(terms.Assignment, [2]any{in.VariableName(v), label})
		}
	}
	return terms
}

// preview returns as much of a labelling as fits on a line, and what to call it.
func (in *input) preview(labels []int) (name, text string) {
	const room = 44
	first := labels[:min(len(labels), room)]
	terms, words := in.userTerms(first), []string{}
	name = "labels"
	for v, label := range first {
		word := strconv.Itoa(label)
		if terms.Spins != nil {
			name, word = "spins", fmt.Sprintf("%+d", terms.Spins[v])
		} else if terms.Assignment != nil {
			word = fmt.Sprintf("%v=%v", terms.Assignment[v][:]...)
		}
		if words = append(words, word); len(strings.Join(words, " ")) > room && v < len(labels)-1 {
			return name, strings.Join(words, " ") + " ... (all in --json)"
		}
	}
	return name, strings.Join(words, " ")
}

// score returns the energy and objective of an allowed labelling: with every digit
// if the model is exact, and otherwise as inexact gives them.
func (in *input) score(labels []int, inexact func(float64) *json.Number) (energy, objective *json.Number) {
	decimals, exact := in.Model.Exact()
	if !exact {
		value := in.Model.Energy(labels)
		return inexact(value), inexact(in.Objective(value))
	}
	value := in.Model.ExactEnergy(labels)
	return new(json.Number(format.Decimal(value, decimals))), in.exactObjective(value)
}

// limit returns the file's bound on the objective, or nil if it has none.
func (in *input) limit() *json.Number {
	limit := in.Model.ExactLimit()
	if limit == mrf.Forbidden {
		return number(in.Objective(in.Model.Limit()))
	}
	return in.exactObjective(limit)
}

func (in *input) exactObjective(energy int64) *json.Number {
	if in.Maximise {
		energy = -energy
	}
	decimals, _ := in.Model.Exact()
	return new(json.Number(format.Decimal(energy, decimals)))
}

func (in *input) objectiveName() string {
	name := "total cost"
	switch {
	case in.Format == format.UAI || in.Format == format.LG:
		name = "natural log"
	case in.Format == format.MaxCut:
		name = "weight of the cut"
	case slices.Contains([]format.Format{format.QPBO, format.BiqMac}, in.Format):
		name = "each pair counted twice"
	case slices.Contains([]format.Format{format.QUBO, format.COO}, in.Format):
		name = "each pair counted once"
	}
	if in.Maximise {
		return name + ", maximised"
	}
	return name + ", minimised"
}
