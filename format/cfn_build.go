package format

import (
	"slices"
	"sync"

	"github.com/taut-mrf/taut/mrf"
)

// resolveSharing returns, for each function, the one that gives its table.
func (r *cfnReader) resolveSharing() []int {
	owners, backward := make([]int, len(r.functions)), false
	byName := sync.OnceValue(r.functionsByName)
	for f, function := range r.functions {
		if owners[f] = f; function.shares == "" || r.err != nil {
			continue
		}
		owner, known := byName()[function.shares]
		switch name := describe(function.shares); {
		case !known || owner < 0 || r.functions[owner].shares != "":
			r.failAt(function.line, "found the shared table %s, but needed the name of exactly one function that lists its costs", name)
		case !slices.Equal(r.appendShape(nil, r.scope(f)), r.appendShape(nil, r.scope(owner))):
			r.failAt(function.line, "factor %d has %s labels, but needed %s to share the table %s", f, r.shape(r.scope(f)), r.shape(r.scope(owner)), name)
		}
		owners[f], backward = owner, backward || owner < f
	}
	if backward {
		r.warnf("a function shares the table of an earlier one; it is kept, where toulbar2 would drop it")
	}
	return owners
}

// functionsByName gives −1 for a name that several have.
func (r *cfnReader) functionsByName() map[string]int {
	index, names, start := make(map[string]int, len(r.functions)), string(r.functionNames), 0
	for f, function := range r.functions {
		name := names[start:function.nameEnd]
		if _, taken := index[name]; taken {
			f = -1
		}
		index[name], start = f, function.nameEnd
	}
	return index
}

func (r *cfnReader) fill(b *costBuilder, owners []int) {
	for v, labels := range r.labels {
		b.AddVariable(labels)
		b.SetNames(v, r.names[v], r.valueNames[v]...)
	}
	if b.exact {
		r.setExactLimit(b, owners)
	} else {
		b.SetLimit(r.limit.real())
	}
	b.Grow(len(r.functions), len(r.scopes))
	tables := make([]mrf.TableID, len(r.functions))
	var shape []int
	for f, function := range r.functions {
		if owners[f] == f {
			shape = r.appendShape(shape[:0], r.scope(f))
			tables[f] = b.addTable(function.costs, shape...)
		}
	}
	for f, owner := range owners {
		b.AddFactor(tables[owner], r.scope(f)...)
	}
}

// setExactLimit also has the builder forbid the entries that reach the limit by
// themselves and whatever the other labels are, which is how files write "never".
func (r *cfnReader) setExactLimit(b *costBuilder, owners []int) {
	limit := r.limit.scaled(b.places)
	if limit >= tooLarge || r.farLimit {
		return // no exact model gets that high
	}
	b.SetExactLimit(limit)
	least, base := make([]int64, len(owners)), int64(0)
	for f, function := range r.functions {
		least[f] = b.scale(function.costs)
	}
	for _, owner := range owners {
		if base = mrf.AddExact(base, max(least[owner], -mrf.MaxExact)); base < -mrf.MaxExact || base >= tooLarge {
			return
		}
	}
	if b.never, b.room = limit, 0; limit > base {
		b.room = uint64(limit - base)
	}
}
