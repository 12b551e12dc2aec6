package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut"
)

const readFormats = "uai, lg, wcsp, cfn, maxcut, qpbo, biqmac, qubo, coo, npz"

// completeFlags lets a shell complete the flags that take one of a few words.
func completeFlags(command *cobra.Command) {
	for name, words := range map[string][]string{
		"method": taut.Methods(), "format": strings.Split(readFormats, ", "), "vartype": {"binary", "spin"}, "plot-by": {"time", "iterations"},
		"projection": {"k", "full"}, "data": {"abs", "square"}, "smooth": {"potts", "linear", "quadratic"},
	} {
		if command.Flags().Lookup(name) != nil {
			_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
		}
	}
}
