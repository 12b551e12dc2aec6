package format

import (
	"math"
	"slices"
	"strconv"

	"github.com/taut-mrf/taut/mrf"
)

type wcspReader struct {
	*reader
	builder *mrf.Builder
	limit   int64
	costs   []int64
	shared  []sharedTable // numbered from 1 in the file
	warned  bool
}

type sharedTable struct {
	id          mrf.TableID
	shape       []int
	defaultCost int64
}

// A problem's name may hold a #.
var nameSyntax = newSyntax(nil)

func readWCSP(base *reader) {
	r := &wcspReader{reader: base, builder: mrf.NewExactBuilder(0)}
	r.peek()
	r.syntax = nameSyntax
	r.token()
	r.syntax = plainSyntax
	variables := r.integer(the("the number of variables, after the problem's name"), 0, mrf.MaxCount)
	r.integer(the("the largest number of labels"), 0, math.MaxInt32)
	functions := r.integer(the("the number of cost functions"), 0, mrf.MaxCount)
	r.limit = min(r.integer64(the("the upper bound"), 0, math.MaxInt64), mrf.Forbidden-1)
	r.builder.SetExactLimit(r.limit)
	for v := 0; v < variables && r.err == nil; v++ {
		token := r.token()
		if size, err := strconv.Atoi(token); err == nil && size < 0 {
			r.failf(noIntervals, size)
		}
		r.builder.AddVariable(r.addVariable(int(r.parseInteger(token, subject{"the number of labels of variable %d", v}, 1, mrf.MaxLabels))))
	}
	for f := 0; f < functions && r.err == nil; f++ {
		r.readFunction(f)
	}
	r.expectEnd(subject{"%d cost functions", functions})
	r.build(r.builder)
}

func (r *wcspReader) readFunction(f int) {
	arity := r.integer(subject{"the number of variables of factor %d", f}, -len(r.labels), len(r.labels))
	scope := r.readScope(max(arity, -arity))
	token := r.token()
	if token == "-1" {
		r.refuseGlobal(r.token())
	}
	defaultCost := r.parseInteger(token, subject{"the default cost of factor %d", f}, 0, math.MaxInt64)
	tuples := r.integer(subject{"the number of tuples of factor %d", f}, -len(r.shared), math.MaxInt32)
	if r.err != nil {
		return
	}
	table := sharedTable{shape: r.appendShape(nil, scope), defaultCost: defaultCost}
	if tuples < 0 {
		table = r.reuse(f, table, -tuples)
	} else if r.readTuples(f, scope, tuples, defaultCost); r.err == nil {
		table.id = r.builder.AddExactTable(r.costs, table.shape...)
	}
	if r.builder.AddFactor(table.id, scope...); arity < 0 {
		r.shared = append(r.shared, table)
	}
}

// reuse returns a shared table. toulbar2 ignores the user's default cost up to
// three variables, and real files rely on that; above, it changes the table.
func (r *wcspReader) reuse(f int, wanted sharedTable, number int) sharedTable {
	table := r.shared[number-1]
	switch {
	case !slices.Equal(table.shape, wanted.shape):
		r.failf("factor %d has the label counts %v, but needed %v to share table %d", f, wanted.shape, table.shape, number)
	case r.capped(table.defaultCost) == r.capped(wanted.defaultCost):
	case len(table.shape) > 3:
		r.failf("factor %d has the default cost %d, but needed %d to share table %d", f, wanted.defaultCost, table.defaultCost, number)
	case !r.warned:
		r.warned = true
		r.warnf("factor %d shares a table that has another default cost; the table's own is used, as in toulbar2", f)
	}
	return table
}

// capped forbids a cost that reaches the limit by itself. None is negative.
func (r *wcspReader) capped(cost int64) int64 {
	if cost >= r.limit {
		return mrf.Forbidden
	}
	return cost
}

func (r *wcspReader) readTuples(f int, scope []int, tuples int, defaultCost int64) {
	size := r.tableSize(scope, MaxExpanded)
	if !r.reserve(entryBytes * (size + max(0, size-cap(r.costs)))) {
		return
	}
	r.costs = slices.Grow(r.costs[:0], size)[:size]
	defaultCost = r.capped(defaultCost)
	for i := range r.costs {
		r.costs[i] = defaultCost
	}
	for ; tuples > 0 && r.err == nil; tuples-- {
		entry := 0
		for _, v := range scope {
			entry = entry*r.labels[v] + r.integer(subject{"a label of variable %d", v}, 0, r.labels[v]-1)
		}
		r.costs[entry] = r.capped(r.integer64(subject{"a cost of factor %d", f}, 0, math.MaxInt64))
	}
}
