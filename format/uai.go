package format

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// maxPottsEntries limits what a file's Potts shorthands may expand to in all.
const maxPottsEntries = 1 << 27

// uaiReader allocates only as the text supplies data, whatever the counts declare.
type uaiReader struct {
	entryReader
	options Options
	builder *mrf.Builder
	labels  []int

	scopes   []int // end to end
	scopeEnd []int
	costs    []float64

	potts        map[pottsTable]mrf.TableID
	pottsEntries int

	bayes                  bool
	unnormalised, reversed int // tables whose rows do not sum to 1; and of them, those that do when read the other way
}

type pottsTable struct {
	rows, columns int
	different     float64
}

func readUAI(s *scanner, options Options) (*File, error) {
	r := &uaiReader{options: options, builder: mrf.NewBuilder(), potts: map[pottsTable]mrf.TableID{}}
	r.scanner, r.logs = s, options.Format == LG
	r.readHeader()
	r.readScopes()
	r.builder.Grow(len(r.scopeEnd), len(r.scopes))
	start := 0
	for f := 0; f < len(r.scopeEnd) && r.err == nil; f++ {
		r.readTable(f, r.scopes[start:r.scopeEnd[f]])
		start = r.scopeEnd[f]
	}
	if token := r.token(); strings.EqualFold(token, "PROJECTIONS") {
		r.failf("found a PROJECTIONS section, but tomography constraints are not supported")
	} else if token != "" {
		r.failf("found %s, but needed the end of the file after %d tables", describe(token), len(r.scopeEnd))
	}
	if r.err != nil {
		return nil, r.err
	}
	model, err := r.builder.Build()
	if err != nil {
		return nil, &Error{File: r.name, Problem: err.Error()}
	}
	return &File{Model: model, Format: options.Format, Warnings: r.warnings()}, nil
}

func (r *uaiReader) readHeader() {
	word := r.token()
	r.bayes = strings.EqualFold(word, "BAYES")
	if !r.bayes && !strings.EqualFold(word, "MARKOV") {
		r.failf("found %s, but needed MARKOV or BAYES", describe(word))
	}
	variables := r.integer(the("the number of variables"), 0, mrf.MaxCount)
	for v := 0; v < variables && r.err == nil; v++ {
		r.labels = append(r.labels, r.integer(subject{"the number of labels of variable %d", v}, 1, mrf.MaxLabels))
		r.builder.AddVariable(r.labels[v])
	}
}

func (r *uaiReader) readScopes() {
	factors := r.integer(the("the number of factors"), 0, mrf.MaxCount)
	lastIn := make([]int32, len(r.labels)) // the last factor that held each variable, plus 1
	for f := 0; f < factors && r.err == nil; f++ {
		size := 1
		for range r.integer(subject{"the number of variables of factor %d", f}, 0, len(r.labels)) {
			v := r.integer(subject{"a variable of factor %d", f}, 0, len(r.labels)-1)
			switch {
			case r.err != nil:
				return
			case lastIn[v] == int32(f+1):
				r.failf("factor %d lists variable %d twice", f, v)
			case r.labels[v] > mrf.MaxEntries/size:
				r.failf("factor %d needs a table of more than %d entries, which is the limit", f, mrf.MaxEntries)
			}
			size, lastIn[v] = size*r.labels[v], int32(f+1)
			r.scopes = append(r.scopes, v)
		}
		r.scopeEnd = append(r.scopeEnd, len(r.scopes))
	}
}

func (r *uaiReader) readTable(f int, scope []int) {
	size := 1
	for _, v := range scope {
		size *= r.labels[v]
	}
	token := r.token()
	declared, err := strconv.Atoi(token)
	switch {
	case err != nil:
		r.failf("found %s, but needed %d, the number of entries of factor %d", describe(token), size, f)
		return
	case declared == -1 && len(scope) == 2 && r.logs:
		r.readPotts(f, scope)
		return
	case declared != size:
		r.failf("factor %d has %d entries, but its scope (%s labels) needs %d", f, declared, r.shape(scope), size)
		return
	}
	for r.costs = r.costs[:0]; len(r.costs) < size; {
		done := len(r.costs)
		more := min(size-done, max(done, 1<<16))
		r.costs = slices.Grow(r.costs, more)[:done+more]
		if got := r.read(r.costs[done:], f); got < more {
			r.failf("found the end of the file after %d entries of factor %d, but needed %d", done+got, f, size)
			return
		}
	}
	if r.bayes && len(scope) > 0 && !r.options.FirstFastest {
		r.checkRows(r.labels[scope[len(scope)-1]])
	}
	if r.options.FirstFastest {
		slices.Reverse(scope)
	}
	r.builder.Add(r.costs, scope...)
}

func (r *uaiReader) shape(scope []int) string {
	if len(scope) == 0 {
		return "no"
	}
	var sizes []string
	for _, v := range scope {
		sizes = append(sizes, strconv.Itoa(r.labels[v]))
	}
	return strings.Join(sizes, "×")
}

// readPotts reads MPLP's shorthand: one entry, which different labels take.
func (r *uaiReader) readPotts(f int, scope []int) {
	var different [1]float64
	if r.read(different[:], f) == 0 {
		r.failf("found the end of the file, but needed the Potts weight of factor %d", f)
		return
	}
	key := pottsTable{r.labels[scope[0]], r.labels[scope[1]], different[0]}
	table, known := r.potts[key]
	if !known {
		if r.pottsEntries += key.rows * key.columns; r.pottsEntries > maxPottsEntries {
			r.failf("the distinct Potts tables need more than %d entries, which is the limit", maxPottsEntries)
			return
		}
		costs := slices.Repeat(different[:], key.rows*key.columns)
		for label := range min(key.rows, key.columns) {
			costs[label*key.columns+label] = 0
		}
		table = r.builder.AddTable(costs, key.rows, key.columns)
		r.potts[key] = table
	}
	r.builder.AddFactor(table, scope...)
}

// checkRows notes whether the table is a distribution over the child's labels.
func (r *uaiReader) checkRows(childLabels int) {
	rows := len(r.costs) / childLabels
	normalised := func(rowStep, labelStep int) bool {
		for row := range rows {
			sum := 0.0
			for label := range childLabels {
				sum += math.Exp(-r.costs[row*rowStep+label*labelStep])
			}
			if math.Abs(sum-1) > 0.01 {
				return false
			}
		}
		return true
	}
	if !normalised(childLabels, 1) {
		r.unnormalised++
		if normalised(1, rows) {
			r.reversed++
		}
	}
}

func (r *uaiReader) warnings() []string {
	if r.unnormalised == 0 {
		return nil
	}
	warning := fmt.Sprintf("%s: %d BAYES tables have rows that do not sum to 1; they are used as written", r.name, r.unnormalised)
	if r.reversed == r.unnormalised {
		warning += ". All sum to 1 if the first variable changes fastest, as pgmpy writes them: see --first-fastest"
	}
	return []string{warning}
}
