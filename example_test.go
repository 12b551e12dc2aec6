package taut_test

import (
	"context"
	"fmt"
	"log"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/mrf"
)

// Three spins that each want to differ from the other two cannot all be content.
func ExampleSolve() {
	b := mrf.NewBuilder()
	x, y, z := b.AddVariable(2), b.AddVariable(2), b.AddVariable(2)
	differ := b.AddTable([]float64{1, 0, 0, 1}, 2, 2)
	b.AddFactor(differ, x, y)
	b.AddFactor(differ, y, z)
	b.AddFactor(differ, z, x)
	b.Add([]float64{0, 0.5}, x)
	b.Add([]float64{0, 0.25}, y)
	model, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}

	result, err := taut.Solve(context.Background(), model, taut.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Labels, result.Energy)
	// Output: optimal [0 0 1] 1
}
