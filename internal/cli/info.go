package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/survey"
)

type infoReport struct {
	Format   format.Format `json:"format"`
	Maximise bool          `json:"maximise"`
	survey.Survey
	Exact    bool         `json:"exact"`
	Limit    *json.Number `json:"limit"`
	Memory   int64        `json:"memory_bytes"`
	Evidence *string      `json:"evidence"`
}

func infoCommand() *cobra.Command {
	var (
		flags  inputFlags
		asJSON bool
	)
	command := &cobra.Command{
		Use:     "info MODEL",
		Short:   "Describe a model: its size, its structure and the memory it needs",
		Long:    "Describe a model: its size, its structure and the memory that solving it needs.\n\n" + modelHelp,
		Example: "  taut info model.uai",
		Args:    arguments(1, "one model file"),
	}
	command.Flags().SortFlags = false
	command.Flags().BoolVar(&asJSON, "json", false, "print the description as one JSON object")
	flags.register(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := flags.resolve(command, args[0], ""); err != nil {
			return err
		}
		in, err := flags.read()
		if err != nil {
			return failed(err)
		}
		warn(command.ErrOrStderr(), in.Warnings)
		report := infoReport{
			Format: in.Format, Maximise: in.Maximise, Survey: survey.Of(in.Model, in.factors),
			Limit: in.limit(), Memory: taut.Memory(in.Model), Evidence: flags.evidenceUsed(),
		}
		if _, report.Exact = in.Model.Exact(); asJSON {
			return failed(printJSON(command.OutOrStdout(), report))
		}
		return failed(flags.describe(in, &report).print(command.OutOrStdout()))
	}
	return command
}

func (in *inputFlags) describe(loaded *input, r *infoReport) summary {
	s := in.heading(loaded)
	s.row("objective", "%s", loaded.objectiveName())
	if r.Limit != nil {
		s.row("limit", "the total must be better than %s", *r.Limit)
	}
	s.row("labels", "%d to %d", r.MinLabels, r.MaxLabels)
	var arities []string
	for _, arity := range slices.Sorted(maps.Keys(r.Arities)) {
		arities = append(arities, fmt.Sprintf("%d of arity %d", r.Arities[arity], arity))
	}
	s.row("factors", "%s", cmp.Or(strings.Join(arities, ", "), "none"))
	costs := "float64 costs"
	if decimals, exact := loaded.Model.Exact(); exact {
		costs = fmt.Sprintf("exact costs with %d decimals", decimals)
	}
	s.row("tables", "%d, with %d entries, %d forbidden; %s", r.Tables, r.Entries, r.Forbidden, costs)
	s.row("structure", "%s; components %d; most factors on one variable %d", r.Shape, r.Components, r.MaxDegree)
	s.row("memory", "about %s to solve; the limit is %s", humanize.IBytes(uint64(r.Memory)), humanize.IBytes(uint64(in.options.MemoryLimit)))
	return s
}
