package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/study"
)

const (
	displayInterval = 100 * time.Millisecond
	saveInterval    = time.Second
)

// monitor follows a solve: it keeps the live display, the trace and the output
// file up to date. The solver's goroutine calls begin and improved, and the
// command's calls the rest, so that the solver never waits for the output file.
type monitor struct {
	flags   *solveFlags
	stderr  io.Writer
	started time.Time

	saved   []int
	savedAt time.Time

	traceOpened bool // for the solver's goroutine

	mutex     sync.Mutex // guards the rest
	closed    bool
	input     *input // nil while it is being read
	best      taut.Snapshot
	course    study.Course // only for a plot
	traceFile *os.File
	trace     *bufio.Writer
	traceErr  error
	shown     int // the length of the live line
}

func newMonitor(flags *solveFlags, stderr io.Writer) *monitor {
	return &monitor{
		flags: flags, stderr: stderr, started: time.Now(),
		best: taut.Snapshot{Energy: math.Inf(1), Bound: math.Inf(-1)},
	}
}

// begin is called once the input has been read.
func (m *monitor) begin(in *input) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.closed {
		return
	}
	m.input = in
	if !m.flags.quiet {
		m.erase()
		warn(m.stderr, in.Warnings)
	}
}

// openTrace waits until the solver has something to say, so that a refusal leaves the
// file as it was. Opening a pipe may block, so it is done without the mutex.
func (m *monitor) openTrace() {
	if m.flags.trace == "" || m.traceOpened {
		return
	}
	m.traceOpened = true
	file, err := openForWriting(m.flags.trace)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.traceErr = err; err == nil && !m.closed {
		m.traceFile, m.trace = file, bufio.NewWriter(file)
		fmt.Fprintln(m.trace, "seconds,energy,bound,gap")
	}
}

func (m *monitor) improved(best taut.Snapshot) {
	m.openTrace()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.best = best
	if best.Elapsed = time.Since(m.started); m.flags.plot.path != "" && !m.closed {
		m.course.Add(best)
	}
	if m.trace != nil {
		cell := func(x float64) string {
			if text := number(x); text != nil {
				return string(*text)
			}
			return ""
		}
		fmt.Fprintf(m.trace, "%.6f,%s,%s,%s\n",
			best.Elapsed.Seconds(), cell(best.Energy), cell(best.Bound), cell(best.Gap()))
	}
}

func (m *monitor) latest() taut.Snapshot {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.best
}

// tick does what is due. Errors in writing are left for close to meet again.
func (m *monitor) tick() {
	if time.Since(m.savedAt) >= saveInterval && !isStream(m.flags.output) {
		_ = m.save(m.latest().Labels)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.trace != nil {
		_ = m.trace.Flush()
	}
	m.display()
}

func (m *monitor) save(labels []int) error {
	if m.flags.output == "" || labels == nil || m.saved != nil && slices.Equal(labels, m.saved) {
		return nil
	}
	m.savedAt = time.Now()
	err := replaceFile(m.flags.output, func(w io.Writer) error { return m.flags.encode(w, m.input, labels) })
	if err == nil {
		m.saved = labels
	}
	return err
}

func (m *monitor) display() {
	file := terminal(m.stderr)
	if m.flags.quiet || file == nil {
		return
	}
	line := fmt.Sprintf("%.1fs reading", time.Since(m.started).Seconds())
	if m.input != nil {
		line = fmt.Sprintf("%.1fs bound %s energy %s gap %s; Ctrl-C keeps the best", time.Since(m.started).Seconds(),
			readable(m.best.Bound, 8), readable(m.best.Energy, 8), readable(m.best.Gap(), 3))
	}
	line = fmt.Sprintf("%-*s", m.shown, line)
	// A line that wraps could not be rewritten.
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		line = line[:min(len(line), columns-1)]
	}
	m.shown = len(line)
	fmt.Fprint(m.stderr, "\r"+line)
}

func (m *monitor) erase() {
	if m.shown > 0 {
		fmt.Fprint(m.stderr, "\r"+strings.Repeat(" ", m.shown)+"\r")
		m.shown = 0
	}
}

// close saves the final labelling, if there is one, and returns the input, if it
// was read in time.
func (m *monitor) close(labels []int) (*input, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.closed = true
	m.erase()
	if _, err := os.Stat(m.flags.output); err == nil && labels == nil && !m.flags.quiet && m.input != nil {
		warn(m.stderr, []string{"there is no labelling, so " + m.flags.output + " is left as it was"})
	}
	if m.trace != nil {
		m.traceErr = errors.Join(m.trace.Flush(), m.traceFile.Close())
		m.trace = nil
	}
	return m.input, errors.Join(m.save(labels), cannotWrite(m.flags.trace, m.traceErr))
}

// plot draws the course of the solve, once the monitor is closed.
func (m *monitor) plot(result taut.Result) error {
	m.course.Add(result.Snapshot)
	f := m.flags
	return f.plot.write(study.Panel(f.model, []study.Run{{Method: f.solver.Method, Course: m.course}}, f.plot.axis))
}
