package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/taut-mrf/taut/internal/numeric"
	"github.com/taut-mrf/taut/mrf"
)

// Write writes the file's model so that every labelling keeps its energy. If the
// format cannot hold the model, it says why and writes nothing. The notes say what
// else was lost, such as names, or the last digits of float64 costs.
func Write(output io.Writer, file *File, format Format) (notes []string, err error) {
	c, err := format.codec()
	if err != nil {
		return nil, err
	}
	if c.prepare == nil {
		return nil, fmt.Errorf("the %s format can be read, but not written", c.format)
	}
	w := &writer{out: bufio.NewWriter(output), format: c.format, model: file.Model, source: file, maximise: file.Maximise}
	emit, err := c.prepare(w)
	if err != nil {
		return nil, fmt.Errorf("the %s format cannot hold %w", c.format, err)
	}
	if w.maximise != file.Maximise {
		w.notef("%s has the other direction: energies are kept, so objectives change sign", c.format)
	}
	if file.Spins != nil && !w.keepsSpins {
		w.notef("the spins %+d and %+d become the labels 0 and 1", file.Spins[0], file.Spins[1])
	}
	if file.Model.HasNames() && !w.keepsNames {
		w.notef("the names of variables and labels are not written")
	}
	emit()
	return w.notes, w.out.Flush()
}

// writer is what the writers of models share. Errors in writing wait for the flush.
type writer struct {
	out        *bufio.Writer
	format     Format
	source     *File
	model      *mrf.Model // the source's, or its exact form
	maximise   bool       // the direction to write
	keepsNames bool
	keepsSpins bool
	notes      []string
}

func (w *writer) notef(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w.out, format, args...) }

// list prints the items with the separator between them.
func (w *writer) list(count int, separator string, item func(i int) string) {
	for i := range count {
		if i > 0 {
			_, _ = w.out.WriteString(separator)
		}
		_, _ = w.out.WriteString(item(i))
	}
}

// sign converts between energy and the objective written.
func (w *writer) sign() int64 {
	if w.maximise {
		return -1
	}
	return 1
}

// exactRange returns the least and the greatest sum of one allowed entry from each
// factor of an exact model. A factor with none counts as 0.
func exactRange(model *mrf.Model) (least, most int64) {
	for f := range model.Factors() {
		low, high := tableRange(model.TableOf(f).ExactCosts(), mrf.Forbidden)
		least, most = mrf.AddExact(least, low), mrf.AddExact(most, high)
	}
	return least, most
}

// exactSize returns the sum of each factor's largest allowed cost, without sign.
func exactSize(model *mrf.Model) (size int64) {
	for f := range model.Factors() {
		low, high := tableRange(model.TableOf(f).ExactCosts(), mrf.Forbidden)
		size = mrf.AddExact(size, max(-low, high))
	}
	return size
}

func tableRange[T int64 | float64](costs []T, forbidden T) (low, high T) {
	if low = slices.Min(costs); low == forbidden {
		return 0, 0
	}
	high = low
	for _, cost := range costs {
		if cost != forbidden {
			high = max(high, cost)
		}
	}
	return low, high
}

// limitBinds reports whether the limit may forbid a labelling that no entry does.
func limitBinds(model *mrf.Model) bool {
	if math.IsInf(model.Limit(), 1) {
		return false
	}
	if _, exact := model.Exact(); exact {
		_, most := exactRange(model)
		return most >= model.ExactLimit()
	}
	var most numeric.Sum
	for f := range model.Factors() {
		_, high := tableRange(model.TableOf(f).Costs(), math.Inf(1))
		most.Add(high)
	}
	return most.Value() >= model.Limit()
}

func (w *writer) refuseLimit() error {
	if limitBinds(w.model) {
		return fmt.Errorf("a limit on the total: labellings from an energy of %v up would become allowed (see --drop-limit)", w.model.Limit())
	}
	return nil
}

var (
	errTooLarge     = errors.New("costs this large")
	errInexactLimit = errors.New("a strict limit on the total of costs that are not exact (see --drop-limit)")
)
