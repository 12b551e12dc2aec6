package mrf_test

import (
	"fmt"
	"log"
	"math"

	"github.com/taut-mrf/taut/mrf"
)

func ExampleBuilder() {
	b := mrf.NewBuilder()
	x, y := b.AddVariable(2), b.AddVariable(3)
	b.Add([]float64{0, 0.5}, x)
	b.Add([]float64{1, 0, 2, 0, 3, math.Inf(1)}, x, y)
	model, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Energy([]int{1, 1}), model.Energy([]int{1, 2}))
	// Output: 3.5 +Inf
}

// Each cell of a grid would like the label of its column, and to be near its neighbours.
func ExampleField() {
	field := mrf.Field{Variables: 2 * 3, Labels: 3, Term: mrf.Linear(2)}
	field.Edges, _ = mrf.Grid([]int{2, 3}, false)
	field.Unary = func(costs []float64, cell, first int) {
		for i := range costs {
			costs[i] = 10 * math.Abs(float64(first+i-cell%3))
		}
	}
	model, err := field.Model()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Energy([]int{0, 1, 2, 0, 1, 2}), model.Energy([]int{1, 1, 1, 1, 1, 1}))
	// Output: 4 40
}
