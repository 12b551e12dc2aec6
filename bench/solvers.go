package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/corpus"
	"github.com/taut-mrf/taut/mrf"
)

// outcome is one run of a solver.
type outcome struct {
	seconds float64 // of the whole process
	labels  []int
	energy  float64 // rescored by us
	bound   float64
	proved  bool
	trace   []point
}

// point is a bound, and when the solver had it by its own clock.
type point struct{ seconds, bound float64 }

func (o outcome) took() float64 { return o.seconds }

// proofTime is +Inf if the run gave no proof.
func (o outcome) proofTime() float64 {
	if o.proved {
		return o.seconds
	}
	return math.Inf(1)
}

// String gives the time to the proof, or else the gap.
func (o outcome) String() string {
	switch {
	case o.proved:
		return seconds(o.seconds)
	case o.seconds == 0:
		return ""
	case !math.IsInf(o.energy-o.bound, 0):
		return fmt.Sprintf("gap %.4g", o.energy-o.bound)
	}
	return "no proof"
}

// solver runs on a model file. Peers leave proved false if their bound is to decide.
type solver func(path string, model *mrf.Model) (outcome, error)

// peerGap is the gap at which a peer's bound counts as a proof.
const peerGap = 2e-4

// measure runs the solver, repeatedly if it is quick, and checks what it says.
func (b *bench) measure(name string, run solver, entry corpus.Entry, model *mrf.Model, quick time.Duration) ([]outcome, error) {
	return repeat(b.repeats, quick, func() (outcome, error) {
		o, err := run(entry.Path, model)
		if err != nil {
			return o, fmt.Errorf("%s on %s: %w", name, entry.Name, err)
		}
		claimed, ours := o.energy, strings.HasPrefix(name, "taut")
		if o.energy = math.Inf(1); o.labels != nil && model.Check(o.labels) == nil {
			o.energy = model.Energy(o.labels)
		}
		o.proved = o.proved || !ours && o.energy-o.bound <= peerGap
		limit := min(entry.Best, o.energy) + corpus.Tolerance
		if o.bound > limit || o.proved && o.energy > limit+peerGap || ours && claimed != o.energy {
			log.Printf("%s on %s is wrong: bound %v, energy %v, best known %v", name, entry.Name, o.bound, o.energy, entry.Best)
			if ours {
				b.faults++
			}
		}
		return o, nil
	})
}

// execute runs a program in the scratch folder until it ends, prints a line that
// stopAt accepts, or has run for the given time. It returns the lines printed.
func (b *bench) execute(limit time.Duration, stopAt func(string) bool, program string, args ...string) ([]string, outcome, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = b.dir
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, outcome{}, err
	}
	started := time.Now()
	if err := command.Start(); err != nil {
		return nil, outcome{}, err
	}
	var lines []string
	o, text := outcome{bound: math.Inf(-1)}, bufio.NewScanner(stdout)
	text.Buffer(nil, 1<<30)
	for o.seconds == 0 && text.Scan() {
		if lines = append(lines, text.Text()); stopAt != nil && stopAt(text.Text()) {
			o.seconds = time.Since(started).Seconds()
			cancel()
		}
	}
	_ = command.Wait() // what it printed says how it went
	o.seconds = cmp.Or(o.seconds, time.Since(started).Seconds())
	return lines, o, nil
}

// patience is how long a solver that was told the limit may take.
func (b *bench) patience() time.Duration { return 2*b.limit + 5*time.Second }

func (b *bench) tautWith(args ...string) solver {
	return func(path string, _ *mrf.Model) (outcome, error) {
		lines, o, err := b.execute(b.patience(), nil, b.taut,
			append([]string{"solve", path, "--json", "--time-limit", b.limit.String()}, args...)...)
		if err != nil {
			return o, err
		}
		report := struct {
			Status        string
			Energy, Bound float64
			Labels        []int
		}{Energy: math.Inf(1), Bound: math.Inf(-1)}
		err = json.Unmarshal([]byte(strings.Join(lines, "")), &report)
		o.labels, o.energy, o.bound, o.proved = report.Labels, report.Energy, report.Bound, report.Status == "optimal"
		if slices.Contains(args, "--trace") {
			for _, line := range b.takeLines("trace.csv") {
				if cells := strings.Split(line, ","); len(cells) == 4 {
					o.addPoint(cells[0], cells[2], 1)
				}
			}
		}
		return o, err
	}
}

func (o *outcome) addPoint(seconds, bound string, sign float64) {
	at, atErr := strconv.ParseFloat(seconds, 64)
	if value, err := strconv.ParseFloat(bound, 64); err == nil && atErr == nil {
		o.trace, o.bound = append(o.trace, point{at, sign * value}), max(o.bound, sign*value)
	}
}

// takeLines returns the lines of a scratch file, if it is there, and removes it.
func (b *bench) takeLines(name string) []string {
	path := filepath.Join(b.dir, name)
	text, _ := os.ReadFile(path)
	_ = os.Remove(path)
	return strings.Split(string(text), "\n")
}

// labelsIn returns nil unless the lines hold a whole labelling.
func labelsIn(model *mrf.Model, lines ...string) []int {
	labels, _ := format.ReadLabels(strings.NewReader(strings.Join(lines, "\n")), "", &format.File{Model: model})
	return labels
}

// peer returns the solver for a setting as reference.tsv names them, or nil if its
// program is not on PATH.
func (b *bench) peer(setting string) solver {
	words := strings.Fields(setting)
	program, run := "", solver(nil)
	switch {
	case len(words) == 0:
	case words[0] == "toulbar2":
		program, run = "toulbar2", b.toulbar2(words[1:])
	case setting == "srmp":
		program, run = "srmp-uai", b.srmp("plain")
	case setting == "srmp+squares":
		program, run = "srmp-uai", b.srmp("squares")
	case setting == "mplp":
		program, run = "mplp", b.mplp
	}
	if _, err := exec.LookPath(program); err != nil {
		return nil
	}
	return run
}

// readable returns the path if it has one of the formats that a peer reads, and
// otherwise that of a copy in the first of them. Making it is not timed.
func (b *bench) readable(path string, formats ...format.Format) (string, error) {
	if kind, _ := format.Of(path); slices.Contains(formats, kind) {
		return path, nil
	}
	copied := filepath.Join(b.dir, "copy."+map[format.Format]string{format.CFN: "cfn", format.LG: "LG"}[formats[0]])
	return copied, exec.Command(b.taut, "convert", path, copied).Run()
}

func (b *bench) toulbar2(options []string) solver {
	return func(path string, model *mrf.Model) (outcome, error) {
		path, err := b.readable(path, format.CFN, format.UAI, format.LG, format.WCSP)
		if err != nil {
			return outcome{}, err
		}
		lines, o, err := b.execute(b.patience(), nil, "toulbar2",
			append([]string{path, "-w=solution", fmt.Sprintf("-timer=%.0f", math.Ceil(b.limit.Seconds()))}, options...)...)
		o.labels = labelsIn(model, b.takeLines("solution")...)
		o.proved = o.labels != nil && slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Optimum:") })
		return o, err
	}
}

// srmp runs a driver for Kolmogorov's library; docs/benchmarks.md gives its protocol.
func (b *bench) srmp(relaxation string) solver {
	return func(path string, model *mrf.Model) (outcome, error) {
		path, err := b.readable(path, format.LG, format.UAI)
		if err != nil {
			return outcome{}, err
		}
		lines, o, err := b.execute(b.patience(), nil, "srmp-uai", path, fmt.Sprint(b.limit.Seconds()), relaxation)
		for _, line := range lines {
			switch word, rest, _ := strings.Cut(line, " "); word {
			case "trace":
				at, bound, _ := strings.Cut(rest, " ")
				o.addPoint(at, bound, 1)
			case "labels":
				o.labels = labelsIn(model, rest)
			}
		}
		return o, err
	}
}

// mplp runs Sontag's solver. It knows logs by the suffix .UAI.LG, wants an evidence
// file, maximises, and has no time limit. It is given no evidence.
func (b *bench) mplp(path string, model *mrf.Model) (outcome, error) {
	name := "model.uai"
	if kind, _ := format.Of(path); kind == format.LG {
		name = "model.UAI.LG"
	}
	link := filepath.Join(b.dir, name)
	_ = os.Remove(link)
	if err := errors.Join(os.Symlink(path, link), os.WriteFile(filepath.Join(b.dir, "none.evid"), []byte("0\n"), 0o600)); err != nil {
		return outcome{}, err
	}
	_, o, err := b.execute(b.limit, nil, "mplp", name, "none.evid", "0", "MPE", "log")
	for _, line := range b.takeLines("log") {
		if cells := strings.Fields(line); len(cells) == 3 {
			o.addPoint(cells[0], cells[1], -1)
		}
	}
	o.labels = labelsIn(model, b.takeLines(name+".MPE")...)
	return o, err
}
