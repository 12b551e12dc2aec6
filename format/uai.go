package format

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// uaiReader allocates only as the text supplies data, whatever the counts declare.
type uaiReader struct {
	*reader
	entries *entryReader
	builder *mrf.Builder

	costs []float64

	potts map[pottsTable]mrf.TableID

	bayes                  bool
	unnormalised, reversed int // tables whose rows do not sum to 1; and of them, those that do when read the other way
}

type pottsTable struct {
	rows, columns int
	different     float64
}

func readUAI(base *reader) {
	r := &uaiReader{reader: base, builder: mrf.NewBuilder(), potts: map[pottsTable]mrf.TableID{}}
	r.entries = &entryReader{scanner: r.scanner, logs: r.file.Format == LG}
	r.readHeader()
	r.readScopes()
	r.builder.Grow(len(r.scopeEnd), len(r.scopes))
	for f := 0; f < len(r.scopeEnd) && r.err == nil; f++ {
		r.readTable(f, r.scope(f))
	}
	if c := r.peek(); c == 'P' || c == 'p' {
		r.failf("found %s, but a PROJECTIONS section of tomography constraints is not supported", describe(r.token()))
	}
	r.expectEnd(subject{"%d tables", len(r.scopeEnd)})
	r.warnOfRows()
	r.file.Maximise = true
	r.build(r.builder)
}

func (r *uaiReader) readHeader() {
	word := r.token()
	r.bayes = strings.EqualFold(word, "BAYES")
	if !r.bayes && !strings.EqualFold(word, "MARKOV") {
		r.failf("found %s, but needed MARKOV or BAYES", describe(word))
	}
	variables := r.integer(the("the number of variables"), 0, mrf.MaxCount)
	for v := 0; v < variables && r.err == nil; v++ {
		r.builder.AddVariable(r.addVariable(r.integer(subject{"the number of labels of variable %d", v}, 1, mrf.MaxLabels)))
	}
}

func (r *uaiReader) readScopes() {
	factors := r.integer(the("the number of factors"), 0, mrf.MaxCount)
	for f := 0; f < factors && r.err == nil; f++ {
		r.readScope(r.integer(subject{"the number of variables of factor %d", f}, 0, len(r.labels)))
		r.tableSize(r.scope(f), mrf.MaxEntries)
	}
}

func (r *uaiReader) readTable(f int, scope []int) {
	size := r.tableSize(scope, mrf.MaxEntries)
	token := r.token()
	declared, err := strconv.Atoi(token)
	switch {
	case err != nil:
		r.failf("found %s, but needed %d, the number of entries of factor %d", describe(token), size, f)
		return
	case declared == -1 && len(scope) == 2 && r.entries.logs:
		r.readPotts(f, scope)
		return
	case declared != size:
		r.failf("factor %d has %d entries, but its scope (%s labels) needs %d", f, declared, r.shape(scope), size)
		return
	}
	for r.costs = r.costs[:0]; len(r.costs) < size; {
		done := len(r.costs)
		more := min(size-done, max(done, 1<<16))
		if !r.reserve(entryBytes * (more + max(0, done+more-cap(r.costs)))) {
			return
		}
		r.costs = slices.Grow(r.costs, more)[:done+more]
		if got := r.entries.read(r.costs[done:], f); got < more {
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

// readPotts reads MPLP's shorthand: one entry, which different labels take.
func (r *uaiReader) readPotts(f int, scope []int) {
	var different [1]float64
	if r.entries.read(different[:], f) == 0 {
		r.failf("found the end of the file, but needed the Potts weight of factor %d", f)
		return
	}
	key := pottsTable{r.labels[scope[0]], r.labels[scope[1]], different[0]}
	table, known := r.potts[key]
	if !known {
		if !r.reserve(2 * entryBytes * r.tableSize(scope, MaxExpanded)) {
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

func (r *uaiReader) warnOfRows() {
	if r.unnormalised == 0 {
		return
	}
	hint := ""
	if r.reversed == r.unnormalised {
		hint = ". All sum to 1 if the first variable changes fastest, as pgmpy writes them: see --first-fastest"
	}
	r.warnf("%d BAYES tables have rows that do not sum to 1; they are used as written%s", r.unnormalised, hint)
}
