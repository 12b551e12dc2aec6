package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
)

type verifyReport struct {
	Energy    *json.Number `json:"energy"`
	Objective *json.Number `json:"objective"`
	Labels    []int        `json:"labels"`
	userTerms
	Evidence *string `json:"evidence"`
}

func verifyCommand() *cobra.Command {
	var (
		flags  inputFlags
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "verify MODEL SOLUTION",
		Short: "Rescore a labelling, from taut or from another solver",
		Long: `Print the energy and objective of a labelling. It does not check optimality.
SOLUTION is taut's JSON, a UAI result or a toulbar2 solution; "-" reads stdin.
The exit code is 1 if it is malformed or the model forbids it.

` + modelHelp,
		Example: "  taut verify model.uai model.MPE\n  taut verify design.cfn design.sol --json",
		Args:    arguments(2, "a model and a solution"),
	}
	command.Flags().SortFlags = false
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	flags.register(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := flags.resolve(command, args[0], args[1]); err != nil {
			return err
		}
		in, err := flags.read()
		if err != nil {
			return failed(err)
		}
		warn(command.ErrOrStderr(), in.Warnings)
		labels, err := flags.readLabels(args[1], in)
		if err != nil {
			return failed(err)
		}
		if reason := flags.whyForbidden(in, labels); reason != "" {
			return failed(fmt.Errorf("%s: the labelling is forbidden: %s", args[1], reason))
		}
		if asJSON {
			energy, objective := in.score(labels, number)
			return failed(printJSON(command.OutOrStdout(), verifyReport{energy, objective, labels, in.userTerms(labels), flags.evidenceUsed()}))
		}
		s := flags.heading(in)
		energy, objective := in.score(labels, short)
		s.row("energy", "%s", *energy)
		s.row("objective", "%s (%s)", *objective, in.objectiveName())
		return failed(s.print(command.OutOrStdout()))
	}
	return command
}

// whyForbidden returns "" if the labelling is allowed.
func (in *inputFlags) whyForbidden(loaded *input, labels []int) string {
	model := loaded.Model
	if !math.IsInf(model.Energy(labels), 1) {
		return ""
	}
	for f := range model.Factors() {
		if !math.IsInf(model.TableOf(f).Cost(model.Entry(f, labels)), 1) {
			continue
		}
		var chosen []string
		for _, v := range model.Scope(f) {
			label := fmt.Sprint(labels[v])
			if names := model.LabelNames(int(v)); names != nil {
				label = names[labels[v]]
			}
			chosen = append(chosen, loaded.VariableName(int(v))+"="+label)
		}
		if f >= loaded.factors {
			return fmt.Sprintf("%s contradicts the evidence in %s", chosen[0], in.evidence)
		}
		return fmt.Sprintf("factor %d does not allow {%s}", f, strings.Join(chosen, ", "))
	}
	return fmt.Sprintf("its total is no better than the file's bound, %s", *loaded.limit())
}
