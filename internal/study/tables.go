package study

import (
	"fmt"
	"strings"
)

// Header starts a Markdown table on stdout.
func Header(columns ...string) {
	Row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// Row prints a row of it.
func Row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// Setting is a kind of grid in Dong et al. (2013), with the α that suits it.
type Setting struct {
	Labels         int
	Coupling, Step float64
}

// DongSettings returns those of Table 1. The paper gives no α; the search in
// experiments/dong chose these.
func DongSettings() []Setting { return []Setting{{3, 2, 0.07}, {4, 2, 0.1}, {4, 8, 0.4}} }

func (s Setting) String() string { return fmt.Sprintf("K=%d, a=%g", s.Labels, s.Coupling) }
