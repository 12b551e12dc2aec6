package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/taut-mrf/taut"
)

// solveReport is what solve --json prints. What is not finite, or not there, is null.
type solveReport struct {
	Status    taut.Status  `json:"status"`
	Energy    *json.Number `json:"energy"`
	Bound     *json.Number `json:"bound"`
	Gap       *json.Number `json:"gap"`
	Objective *json.Number `json:"objective"`
	Labels    *[]int       `json:"labels,omitempty"`
	userTerms
	BadPixels  *float64  `json:"bad_pixels,omitempty"`
	Seconds    float64   `json:"seconds"`
	Iterations int       `json:"iterations"`
	StoppedBy  taut.Stop `json:"stopped_by"`
	Method     string    `json:"method"`
	Evidence   *string   `json:"evidence"`
	Part       string    `json:"part,omitempty"`
	Missing    []string  `json:"missing_parts,omitempty"`

	Solutions []solutionReport `json:"solutions,omitzero"`
}

type solutionReport struct {
	Energy    *json.Number `json:"energy"`
	Objective *json.Number `json:"objective"`
	Labels    []int        `json:"labels"`
	userTerms
}

// number gives x in the fewest digits that identify it, or nil if it is not finite.
func number(x float64) *json.Number {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	text, _ := json.Marshal(x)
	return new(json.Number(text))
}

// readable gives x with the given significant digits.
func readable(x float64, digits int) string {
	if number(x) == nil {
		return "none"
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

func printJSON(w io.Writer, report any) error { return json.NewEncoder(w).Encode(report) }

// report prints the result. in is nil if the run stopped while reading.
func (f *solveFlags) report(w io.Writer, in *input, result taut.Result) error {
	if !f.json {
		return f.summary(in, result).print(w)
	}
	report := solveReport{
		Status: result.Status, Gap: number(result.Gap()), Seconds: result.Elapsed.Seconds(),
		Iterations: result.Iterations, StoppedBy: result.StoppedBy, Method: f.solver.Method, Evidence: f.evidenceUsed(),
	}
	if report.Energy, report.Bound = in.energyAndBound(result, number); result.Labels != nil {
		_, report.Objective = in.score(result.Labels, number)
		if report.userTerms = in.userTerms(result.Labels); in.errors != nil {
			report.BadPixels = new(in.errors(result.Labels))
		}
	}
	if in != nil {
		report.Part, report.Missing = in.partName, in.missing
	}
	if !f.noLabels {
		report.Labels = &result.Labels
	}
	if f.solver.Lists() {
		report.Solutions = make([]solutionReport, len(result.Solutions))
	}
	for i, s := range result.Solutions {
		energy, objective := in.score(s.Labels, number)
		report.Solutions[i] = solutionReport{energy, objective, s.Labels, in.userTerms(s.Labels)}
	}
	return printJSON(w, report)
}

// energyAndBound returns nil for either that is not finite. Exact costs keep every digit.
func (in *input) energyAndBound(result taut.Result, digits func(float64) *json.Number) (energy, bound *json.Number) {
	if result.Labels != nil {
		energy, _ = in.score(result.Labels, digits)
	}
	switch {
	case result.Gap() == 0:
		bound = energy
	case number(result.Bound) != nil:
		bound = digits(result.Bound)
	}
	return energy, bound
}

func (in *inputFlags) evidenceUsed() *string {
	if in.evidence == "" {
		return nil
	}
	return &in.evidence
}

// summary is a table of named rows.
type summary []byte

func (s *summary) row(name, format string, args ...any) {
	*s = fmt.Appendf(*s, "%-10s %s\n", name, fmt.Sprintf(format, args...))
}

func (s summary) print(w io.Writer) error {
	_, err := w.Write(s)
	return err
}

// heading starts a summary with what was read.
func (in *inputFlags) heading(loaded *input) (s summary) {
	if loaded == nil {
		s.row("model", "%s, not read in time", in.model)
		return s
	}
	s.row("model", "%s (%s): %d variables, %d factors", in.model, loaded.Format, loaded.Model.Variables(), loaded.factors)
	if loaded.partName != "" {
		s.row("part", "%s; the status and the bound are for this part alone", loaded.partName)
	}
	if in.evidence != "" {
		s.row("evidence", "%s: %d observed", in.evidence, loaded.observed)
	}
	return s
}

// short gives x in twelve digits, unless it is a whole number that has more.
func short(x float64) *json.Number {
	if x == math.Trunc(x) && number(x) != nil {
		return number(x)
	}
	return new(json.Number(readable(x, 12)))
}

func (f *solveFlags) summary(in *input, result taut.Result) summary {
	s := f.heading(in)
	s.row("status", "%s (%s)", result.Status, explain(in, result))
	if energy, bound := in.energyAndBound(result, short); energy != nil {
		_, objective := in.score(result.Labels, short)
		s.row("energy", "%s", *energy)
		s.row("bound", "%s", *cmp.Or(bound, new(json.Number("none"))))
		s.row("gap", "%s", readable(result.Gap(), 3))
		s.row("objective", "%s (%s)", *objective, in.objectiveName())
		if name, text := in.preview(result.Labels); f.output == "" {
			s.row(name, "%s", text)
		} else {
			s.row("labels", "in %s", f.output)
		}
		if in.errors != nil {
			s.row("truth", "%.2f%% of the known pixels are off by more than 1", 100*in.errors(result.Labels))
		}
	} else if bound != nil {
		s.row("bound", "%s", *bound)
	}
	s.list(in, result)
	s.row("time", "%.3f s", result.Elapsed.Seconds())
	return s
}

// list adds the first few solutions.
func (s *summary) list(in *input, result taut.Result) {
	const shown = 20
	if len(result.Solutions) == 0 {
		return
	}
	note := "all that were asked for"
	if result.StoppedBy != taut.Proof {
		note = "there may be more"
	}
	s.row("solutions", "%d (%s)", len(result.Solutions), note)
	for i, solution := range result.Solutions[:min(shown, len(result.Solutions))] {
		energy, _ := in.score(solution.Labels, short)
		_, text := in.preview(solution.Labels)
		s.row(fmt.Sprintf("%9d", i+1), "%-14s %s", *energy, text)
	}
	if len(result.Solutions) > shown {
		s.row("", "... (all in --json)")
	}
}

func explain(in *input, result taut.Result) string {
	switch {
	case result.Status == taut.Optimal && result.StoppedBy == taut.Interrupted:
		return "proved; then the list was interrupted"
	case result.Status == taut.Optimal && result.StoppedBy == taut.TimeLimit:
		return "proved; then the list reached the time limit"
	case result.StoppedBy == taut.ListFull:
		return "proved; then the list reached the most solutions, or the memory limit"
	case result.StoppedBy == missingParts:
		return "some parts have no result"
	case result.StoppedBy == taut.GapReached:
		return "reached the gap asked for"
	case result.StoppedBy == taut.TimeLimit:
		return "reached the time limit"
	case result.StoppedBy == taut.Interrupted:
		return "interrupted"
	case result.StoppedBy == taut.ScheduleEnded:
		return "reached the iterations or rounds asked for"
	case result.StoppedBy == taut.Stalled:
		return "the method had nothing left to try"
	case result.Status == taut.Optimal:
		return "proved"
	case in.limit() != nil:
		return "proved that no labelling is better than the file's bound, " + in.limit().String()
	}
	return "proved that no labelling is allowed"
}
