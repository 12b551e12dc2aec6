// Package cli is the taut command: flags, files and printing.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/taut-mrf/taut"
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

func exitOf(status taut.Status) error {
	switch status {
	case taut.Infeasible:
		return exit{code: exitInfeasible}
	case taut.Unknown:
		return exit{code: exitNoLabelling}
	default:
		return nil
	}
}

// untilSignal returns a context that ends at Ctrl-C or SIGTERM.
func untilSignal(command *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
}

// terminal returns nil if w is not one.
func terminal(w io.Writer) *os.File {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// Main runs the command with the given arguments and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "taut",
		Short: "Find the best labelling of a Markov random field, and prove how good it is",
		Long: `Find the best labelling of a Markov random field, and prove how good it is.

Solve a model, for at most a minute   taut solve model.uai --time-limit 60 -o best.MPE
List the 20 best designs              taut solve design.cfn.gz --solutions 20
Find depth from two images            taut stereo left.png right.png --labels 64 -o depth.png
Clean up an image                     taut denoise noisy.png -o clean.png
Solve a folder of models              taut batch models/ -o results --time-limit 60
Spread one model over a cluster       taut split hard.wcsp -o parts --parts 64
Check another solver's answer         taut verify model.wcsp model.sol`,
		Version: version(),
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Solving:", solveCommand(), stereoCommand(), denoiseCommand())
	group("Many models, or many machines:", batchCommand(), splitCommand(), mergeCommand())
	group("Models and methods:", verifyCommand(), infoCommand(), convertCommand(), generateCommand(), compareCommand())
	root.AddCommand(versionCommand(), workerCommand())
	root.SetVersionTemplate("taut {{.Version}}\n")
	for _, command := range root.Commands() {
		completeFlags(command)
	}
	return execute(context.Background(), root, args, stdin, stdout, stderr)
}

func execute(ctx context.Context, root *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) (code int) {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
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
