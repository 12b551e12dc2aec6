package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/taut-mrf/taut/internal/batch"
)

const notRun = "not run"

func newProgressBar(stderr io.Writer, total, done int, quiet bool) *progressbar.ProgressBar {
	bar := progressbar.NewOptions(max(1, total), progressbar.OptionSetWriter(stderr), progressbar.OptionSetVisibility(!quiet && terminal(stderr) != nil),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	_ = bar.Set(done) // only a display
	return bar
}

// summarise prints a row for each task, and says what has failed.
func (f *batchFlags) summarise(command *cobra.Command, tasks []*task) error {
	kept := 0
	rows, counts := [][]string{{"model", "status", "energy", "bound", "gap", "objective", "seconds", "stopped_by", "error"}}, map[string]int{}
	for _, t := range tasks {
		r := t.result
		if t.isKept {
			kept++
		}
		if r == nil {
			r = &batch.Result{Status: notRun}
		}
		seconds := ""
		if r.StoppedBy != "" {
			seconds = fmt.Sprintf("%.3f", r.Seconds)
		}
		rows = append(rows, []string{t.Name, r.Status, string(r.Energy), string(r.Bound), string(r.Gap), string(r.Objective), seconds, r.StoppedBy, r.Error})
		if counts[r.Status]++; r.Error != "" {
			fmt.Fprintln(command.ErrOrStderr(), "taut:", r.Error)
		}
		if !f.quiet {
			warn(command.ErrOrStderr(), r.Warnings)
		}
	}
	var err error
	if f.csv == standardStream {
		err = writeCSV(command.OutOrStdout(), rows)
	} else {
		var totals []string
		for _, status := range slices.Sorted(maps.Keys(counts)) {
			totals = append(totals, fmt.Sprint(counts[status], " ", status))
		}
		err = printTable(command.OutOrStdout(), rows, fmt.Sprintf("%d models: %s; %d kept from before; results in %s", len(tasks), strings.Join(totals, ", "), kept, f.folder))
		if f.csv != "" {
			err = errors.Join(err, replaceFile(f.csv, func(w io.Writer) error { return writeCSV(w, rows) }))
		}
	}
	switch {
	case err != nil:
		return failed(err)
	case counts[notRun] > 0:
		return failed(errors.New("interrupted: the same command goes on from here"))
	case counts[batch.Failed] > 0:
		return exit{code: exitBadInput}
	}
	return nil
}

func printTable(w io.Writer, rows [][]string, totals string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := slices.Clone(row[:7])
		if strings.ContainsFunc(row[0], unicode.IsControl) {
			cells[0] = strconv.Quote(row[0])
		}
		for i, digits := range []int{2: 12, 12, 3, 12} {
			if x, err := strconv.ParseFloat(row[i], 64); err == nil && digits > 0 && strings.ContainsAny(row[i], ".e") {
				cells[i] = readable(x, digits)
			}
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	fmt.Fprintf(table, "\n%s\n", totals)
	return table.Flush()
}

// writeCSV keeps a spreadsheet from taking a name or a message for a formula.
func writeCSV(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for _, i := range []int{0, len(row) - 1} {
			if strings.IndexAny(row[i], "=+-@\t\r") == 0 {
				row[i] = "'" + row[i]
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
