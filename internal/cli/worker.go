package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// workerCommand solves one model after another for the Python package, since a process takes far
// longer to start than a small model to solve.
//
// It prints the path of a scratch folder, in hexadecimal. A request is a length and a newline, then that many
// bytes: the arguments of solve, with NUL between them. The answer is a line
// of JSON with the exit code and the messages, and a line with the report. When stdin ends it
// stops the solve, answers, and removes the folder. So it does not outlive a program that is killed.
func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "worker TEMPORARY-FOLDER",
		Hidden: true,
		Args:   arguments(1, "a folder"),
		RunE: func(command *cobra.Command, args []string) error {
			folder, err := os.MkdirTemp(args[0], "taut-")
			if err != nil {
				return failed(err)
			}
			defer os.RemoveAll(folder) //nolint:errcheck // only scratch files
			// Writing to a parent that has gone must not end the process before that.
			signal.Ignore(syscall.SIGPIPE)
			fmt.Fprintf(command.OutOrStdout(), "%x\n", folder)
			ctx, stop := context.WithCancel(command.Context())
			defer stop()
			requests := make(chan []string)
			go func() {
				defer close(requests)
				defer stop()
				readRequests(bufio.NewReader(command.InOrStdin()), requests)
			}()
			percent := debug.SetGCPercent(100)
			for request := range requests {
				debug.SetGCPercent(percent) // a solve may have changed it
				answer(ctx, request, command.OutOrStdout())
			}
			return nil
		},
	}
}

func readRequests(r *bufio.Reader, requests chan<- []string) {
	for {
		var (
			length int64
			text   strings.Builder
		)
		if _, err := fmt.Fscanln(r, &length); err != nil {
			return
		}
		if _, err := io.CopyN(&text, r, length); err != nil {
			return
		}
		requests <- strings.Split(text.String(), "\x00")
	}
}

func answer(ctx context.Context, args []string, w io.Writer) {
	var report, messages bytes.Buffer
	code := execute(ctx, solveCommand(), args, strings.NewReader(""), &report, &messages)
	head, _ := json.Marshal([]any{code, messages.String()})
	fmt.Fprintf(w, "%s\n%s\n", head, bytes.TrimSpace(report.Bytes())) // if the parent has gone, so has stdin
}
