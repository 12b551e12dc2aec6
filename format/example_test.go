package format_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/taut-mrf/taut/format"
)

func ExampleRead() {
	const triangle = "3 3\n1 2 5\n2 3 4\n1 3 1\n"
	file, err := format.Read(strings.NewReader(triangle), "triangle.mc", format.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the cut weighs", file.Objective(file.Model.Energy([]int{0, 1, 0})))
	// Output: the cut weighs 9
}
