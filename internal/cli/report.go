package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut"
)

// jsonReport is what --json prints. What is not finite, or not there, is null.
type jsonReport struct {
	Status    taut.Status `json:"status"`
	Energy    *float64    `json:"energy"`
	Bound     *float64    `json:"bound"`
	Gap       *float64    `json:"gap"`
	Objective *float64    `json:"objective"`
	Labels    []int       `json:"labels"`
	Seconds   float64     `json:"seconds"`
	StoppedBy taut.Stop   `json:"stopped_by"`
	Method    string      `json:"method"`
	Evidence  *string     `json:"evidence"`
}

func finite(x float64) *float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	return &x
}

// readable gives x with the given significant digits.
func readable(x float64, digits int) string {
	if finite(x) == nil {
		return "none"
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// report prints the result. in is nil if the run stopped while reading.
func (f *solveFlags) report(w io.Writer, in *input, result taut.Result) error {
	if !f.json {
		_, err := io.WriteString(w, f.summary(in, result))
		return err
	}
	report := jsonReport{
		Status: result.Status, Energy: finite(result.Energy), Bound: finite(result.Bound), Gap: finite(result.Gap()),
		Labels: result.Labels, Seconds: result.Elapsed.Seconds(), StoppedBy: result.StoppedBy, Method: f.solver.Method,
	}
	if in != nil {
		report.Objective = finite(in.Objective(result.Energy))
	}
	if f.evidence != "" {
		report.Evidence = &f.evidence
	}
	return json.NewEncoder(w).Encode(report)
}

// shownLabels is as many as fit on a line.
const shownLabels = 24

func (f *solveFlags) summary(in *input, result taut.Result) string {
	var text strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-10s %s\n", name, fmt.Sprintf(format, args...))
	}
	if in == nil {
		row("model", "%s, not read in time", f.model)
	} else {
		row("model", "%s (%s): %d variables, %d factors", f.model, in.Format, in.Model.Variables(), in.factors)
		if f.evidence != "" {
			row("evidence", "%s: %d observed", f.evidence, in.observed)
		}
	}
	row("status", "%s (%s)", result.Status, explain(result))
	if result.Labels != nil {
		row("energy", "%s", readable(result.Energy, 12))
	}
	if finite(result.Bound) != nil {
		row("bound", "%s", readable(result.Bound, 12))
	}
	if result.Labels != nil {
		row("gap", "%s", readable(result.Gap(), 3))
		row("objective", "%s (natural log, maximised)", readable(in.Objective(result.Energy), 12))
		labels := strings.Trim(fmt.Sprint(result.Labels[:min(len(result.Labels), shownLabels)]), "[]")
		switch {
		case f.output != "":
			labels = "in " + f.output
		case len(result.Labels) > shownLabels:
			labels += " ... (all with -o or --json)"
		}
		row("labels", "%s", labels)
	}
	row("time", "%.3f s", result.Elapsed.Seconds())
	return text.String()
}

func explain(result taut.Result) string {
	switch result.StoppedBy {
	case taut.GapReached:
		return "reached the gap asked for"
	case taut.TimeLimit:
		return "reached the time limit"
	case taut.Interrupted:
		return "interrupted"
	case taut.Stalled:
		return "the method had nothing left to try"
	default:
		if result.Status == taut.Infeasible {
			return "proved that no labelling is allowed"
		}
		return "proved"
	}
}
