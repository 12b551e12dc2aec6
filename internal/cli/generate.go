package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/generate"
	"github.com/taut-mrf/taut/mrf"
)

// maxGeneratedEntries keeps a mistyped size from filling the memory.
const maxGeneratedEntries = 1 << 29

type family struct {
	draw     func(generate.Grid) (*mrf.Model, error)
	defaults generate.Grid
}

func families() map[string]family {
	return map[string]family{
		"dong":  {generate.Dong, generate.Grid{Labels: 4, Field: 1, Coupling: 8}},
		"potts": {generate.Potts, generate.Grid{Labels: 5, Field: 0.5, Coupling: 1}},
		"ising": {generate.Potts, generate.Grid{Labels: 2, Field: 0, Coupling: 1}},
	}
}

func generateCommand() *cobra.Command {
	var (
		grid generate.Grid
		path string
	)
	command := &cobra.Command{
		Use:   "generate dong|potts|ising",
		Short: "Write a random grid model",
		Long: `Write a random model on a square grid. Unary costs are uniform on ±field.

  family  labels  coupling  field  cost of a pair of neighbours
  dong    4       8         1      0 if equal, uniform on ±coupling if adjacent, else 16
  potts   5       1         0.5    one uniform value on ±coupling if equal, else 0
  ising   2       1         0      as potts, always with two labels

The output's suffix picks the format. Without -o, LG goes to stdout.`,
		Example:   "  taut generate dong --size 30 --labels 4 --coupling 8 --seed 1 -o grid.LG",
		Args:      arguments(1, "a family: dong, potts or ising"),
		ValidArgs: []string{"dong", "potts", "ising"},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.IntVar(&grid.Size, "size", 30, "variables along a side")
	flags.IntVar(&grid.Labels, "labels", 0, "labels of each variable")
	flags.Float64Var(&grid.Coupling, "coupling", 0, "range of the pair costs")
	flags.Float64Var(&grid.Field, "field", 0, "range of the unary costs")
	flags.Uint64Var(&grid.Seed, "seed", 1, "the same seed gives the same model")
	flags.StringVarP(&path, "output", "o", standardStream, "write to `FILE`")

	command.RunE = func(command *cobra.Command, args []string) error {
		chosen, known := families()[args[0]]
		if !known {
			return fmt.Errorf("unknown family %q: choose dong, potts or ising", args[0])
		}
		if !flags.Changed("labels") {
			grid.Labels = chosen.defaults.Labels
		}
		if !flags.Changed("coupling") {
			grid.Coupling = chosen.defaults.Coupling
		}
		if !flags.Changed("field") {
			grid.Field = chosen.defaults.Field
		}
		if err := checkGrid(args[0], grid); err != nil {
			return err
		}
		return writeGenerated(command, path, chosen, grid)
	}
	return command
}

func checkGrid(name string, g generate.Grid) error {
	side := float64(g.Size) * float64(g.Labels)
	switch {
	case g.Size < 1 || g.Labels < 1:
		return fmt.Errorf("--size is %d and --labels %d, but both must be 1 or more", g.Size, g.Labels)
	case name == "ising" && g.Labels != 2:
		return fmt.Errorf("ising has 2 labels, not %d: use potts for more", g.Labels)
	case !(g.Coupling >= 0 && g.Coupling <= 1e15 && g.Field >= 0 && g.Field <= 1e15):
		return fmt.Errorf("--coupling is %v and --field %v, but both must be from 0 to 1e15", g.Coupling, g.Field)
	case 2*side*side > maxGeneratedEntries:
		return fmt.Errorf("the model would have %.3g table entries, but the limit is %d", 2*side*side, maxGeneratedEntries)
	}
	return nil
}

func writeGenerated(command *cobra.Command, path string, chosen family, grid generate.Grid) error {
	kind := format.LG
	if path != standardStream {
		var err error
		if kind, err = format.Of(path); err != nil {
			return fmt.Errorf("%s: the output needs the suffix of a format, such as .LG", path)
		}
	}
	model, err := chosen.draw(grid)
	if err != nil {
		return err
	}
	return failed(writeModel(command, path, &format.File{Model: model, Maximise: kind == format.LG || kind == format.UAI}, kind))
}
