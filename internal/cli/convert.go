package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut/format"
)

func convertCommand() *cobra.Command {
	var (
		flags     inputFlags
		to        format.Format
		dropLimit bool
	)
	command := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a model in another format, or as an integer program",
		Long: `Write a model in another format, so that every labelling keeps its energy, or say
what that format cannot hold. OUT's suffix gives the format; .lp is an integer
program for a MILP solver. It may end in .gz, .xz or .zst. "-" writes stdout.

` + modelHelp,
		Example: "  taut convert model.uai model.cfn\n  taut convert G11.txt G11.lp --format maxcut",
		Args:    arguments(2, "an input and an output"),
	}
	command.Flags().SortFlags = false
	command.Flags().StringVar((*string)(&to), "to", "", "write the format `NAME`, whatever OUT's suffix: lp, or those of --format but npz")
	command.Flags().BoolVar(&dropLimit, "drop-limit", false, "ignore a WCSP or CFN bound on the total; single costs that reach it stay forbidden")
	flags.register(command.Flags())
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if err := flags.resolve(command, args[0], ""); err != nil {
			return err
		}
		if to == "" {
			if to, err = format.Of(args[1]); err != nil {
				return fmt.Errorf("%s: the output needs the suffix of a format, or --to", args[1])
			}
		}
		if err := to.Check(); err != nil {
			return err
		}
		if err := refuseClashes(args[1], args[0], flags.evidence); err != nil {
			return err
		}
		in, err := flags.read()
		if err == nil && dropLimit {
			in.Model, err = in.Model.WithoutLimit()
		}
		if err != nil {
			return failed(err)
		}
		if warn(command.ErrOrStderr(), in.Warnings); in.observed > 0 {
			fmt.Fprintf(command.ErrOrStderr(), "taut: note: the evidence in %s is part of the model written\n", flags.evidence)
		}
		return failed(writeModel(command, args[1], in.File, to))
	}
	return command
}

func writeModel(command *cobra.Command, path string, file *format.File, to format.Format) (err error) {
	var notes []string
	write := func(w io.Writer) (err error) {
		notes, err = format.Write(w, file, to)
		return err
	}
	if path == standardStream {
		err = write(command.OutOrStdout())
	} else {
		err = replaceFile(path, func(w io.Writer) error { return format.Compress(w, path, write) })
	}
	for _, note := range notes {
		fmt.Fprintln(command.ErrOrStderr(), "taut: note:", note)
	}
	return err
}
