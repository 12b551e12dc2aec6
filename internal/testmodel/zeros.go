package testmodel

import (
	"github.com/taut-mrf/taut/internal/graph"
	"github.com/taut-mrf/taut/mrf"
)

// Zeros returns the model on a graph whose costs are all 0.
func Zeros(variables, labels int32, edges []graph.Edge) *mrf.Model {
	b := mrf.NewBuilder()
	for range variables {
		b.Add(make([]float64, labels), b.AddVariable(int(labels)))
	}
	for _, e := range edges {
		b.Add(make([]float64, labels*labels), int(e[0]), int(e[1]))
	}
	return must(b.Build())
}

func must(model *mrf.Model, err error) *mrf.Model {
	if err != nil {
		panic(err)
	}
	return model
}
