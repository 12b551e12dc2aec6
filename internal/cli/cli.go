// Package cli is the taut command: flags, files and printing.
package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// Exit codes.
const (
	exitBadInput    = 1
	exitBadUsage    = 2
	exitInfeasible  = 3
	exitNoLabelling = 4
)

// exit is the outcome of a command whose usage was right. Every other error is
// one of usage.
type exit struct {
	code int
	err  error // to be printed; may be nil
}

func (e exit) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

// failed marks a fault in a file, or in reading or writing one.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return exit{exitBadInput, err}
}

// Main runs the command with the given arguments and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "taut",
		Short: "Find the best labelling of a Markov random field, and prove how good it is",
		Example: `  taut solve model.uai -o model.MPE
  taut stereo left.png right.png --labels 64 -o depth.png
  taut compare model.uai --methods trws,bpsp-sep --plot bounds.svg
  taut verify model.uai model.MPE
  taut convert model.wcsp model.lp
  taut generate dong --size 30 -o grid.LG`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(solveCommand(), stereoCommand(), denoiseCommand(), compareCommand(), verifyCommand(), infoCommand(), convertCommand(), generateCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteC()
	var outcome exit
	switch {
	case err == nil:
		return 0
	case !errors.As(err, &outcome):
		fmt.Fprintf(stderr, "taut: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		return exitBadUsage
	case outcome.err != nil:
		fmt.Fprintf(stderr, "taut: %v\n", outcome.err)
	}
	return outcome.code
}

// arguments checks that a command has the arguments that it needs, and no others.
func arguments(count int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("%s needs %s, but got %d arguments", command.Name(), what, len(args))
		}
		return nil
	}
}

func warn(stderr io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "taut: warning:", warning)
	}
}
