// Command taut finds and proves the best labelling of a Markov random field.
package main

import (
	"os"

	"github.com/taut-mrf/taut/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
