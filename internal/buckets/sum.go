package buckets

import (
	"context"
	"slices"

	"github.com/taut-mrf/taut/internal/parallel"
)

// Sums are made in blocks of about this many entries, which stay in the cache.
const blockEntries = 1 << 10

// summer is the working memory of one thread.
type summer struct {
	sums, marginal []int64
}

// walk lays tables over the entries of a scope that holds theirs. The first axes make a block.
type walk struct {
	sizes          []int32 // of the other axes
	block, blocks  int
	inner, strides [][]int32 // by table: its offsets within a block, and its strides on the other axes
}

func (t *Tree) newWalk(scope []int32, tables []*table) *walk {
	w, split := &walk{block: 1, blocks: 1}, 0
	for ; split < len(scope) && (split == 0 || w.block*int(t.problem.Labels[scope[split]]) <= blockEntries); split++ {
		w.block *= int(t.problem.Labels[scope[split]])
	}
	for _, v := range scope[split:] {
		w.sizes, w.blocks = append(w.sizes, t.problem.Labels[v]), w.blocks*int(t.problem.Labels[v])
	}
	for _, tb := range tables {
		offsets, strides, axis := make([]int32, 1, w.block), []int32(nil), 0
		for i, v := range scope {
			stride := int32(0)
			if axis < len(tb.scope) && tb.scope[axis] == v {
				stride, axis = tb.strides[axis], axis+1
			}
			if i >= split {
				strides = append(strides, stride)
				continue
			}
			for at, end := 0, len(offsets)*int(t.problem.Labels[v]); len(offsets) < end; at++ {
				offsets = append(offsets, offsets[at]+stride)
			}
		}
		w.inner, w.strides = append(w.inner, offsets), append(w.strides, strides)
	}
	return w
}

// start returns where a block starts in a table.
func (w *walk) start(table, block int) (offset int32) {
	rest := uint32(block)
	for axis, size := range w.sizes {
		offset, rest = offset+int32(rest%uint32(size))*w.strides[table][axis], rest/uint32(size)
	}
	return offset
}

// each calls use with every block of the sum of the tables, which are the walk's first.
func (w *walk) each(ctx context.Context, workers []summer, tables []*table, use func(s *summer, block int)) {
	threads := parallel.Threads(len(workers), int64(w.block)*int64(w.blocks)*int64(len(tables)))
	parallel.Ranges(threads, w.blocks, func(worker, from, to int) {
		s := &workers[worker]
		s.sums = slices.Grow(s.sums[:0], w.block)[:w.block]
		for block := from; block < to && (block%256 != 255 || ctx.Err() == nil); block++ {
			clear(s.sums)
			for i, tb := range tables {
				addAt(s.sums, tb.costs[w.start(i, block):], w.inner[i])
				for j := 0; i%safeTerms == safeTerms-1 && j < len(s.sums); j++ {
					s.sums[j] = min(s.sums[j], 2*top)
				}
			}
			use(s, block)
		}
	})
}

func addAt(sums, costs []int64, offsets []int32) {
	for i, at := range offsets[:len(sums)] {
		sums[i] += costs[at]
	}
}

// eliminate fills in the message: the least sum of the tables over the labels of v.
func (t *Tree) eliminate(ctx context.Context, workers []summer, tables []*table, v int32, message *table) {
	t.allocate(message)
	w, labels := t.newWalk(slices.Concat([]int32{v}, message.scope), tables), int(t.problem.Labels[v])
	w.each(ctx, workers, tables, func(s *summer, block int) {
		out, sums := message.costs[block*(w.block/labels):][:w.block/labels], s.sums
		if labels == 2 {
			for i := range out {
				out[i] = min(top, sums[2*i], sums[2*i+1])
			}
			return
		}
		for i := range out {
			out[i] = min(top, slices.Min(sums[i*labels:][:labels]))
		}
	})
}

// agree adds a table to each part of a bucket, so that their min-marginals on the variables
// that all share are equal. Those tables add up to 0, or less.
func (t *Tree) agree(ctx context.Context, workers []summer, b *bucket) {
	v := b.tables[0].scope[0]
	shared := slices.Concat([]int32{v}, b.sent[0].scope)
	for _, sent := range b.sent[1:] {
		shared = slices.DeleteFunc(shared, func(u int32) bool { return u != v && !slices.Contains(sent.scope, u) })
	}
	shifts := make([]*table, len(b.parts))
	for i, part := range b.parts {
		shifts[i] = &table{scope: shared}
		t.allocate(shifts[i])
		t.marginalise(ctx, workers, part, slices.Concat([]int32{v}, b.sent[i].scope), shifts[i])
		b.parts[i] = append(part, shifts[i])
	}
	for entry := range shifts[0].costs {
		total := int64(0)
		for _, shift := range shifts {
			total = min(top, total+shift.costs[entry])
		}
		for _, shift := range shifts {
			if shift.costs[entry] = total/int64(len(shifts)) - shift.costs[entry]; total == top {
				shift.costs[entry] = top // no search comes this way
			}
		}
	}
}

// marginalise sets out to the least sum of the tables, over the rest of the scope.
func (t *Tree) marginalise(ctx context.Context, workers []summer, tables []*table, scope []int32, out *table) {
	w := t.newWalk(scope, append(slices.Clip(tables), out))
	for i := range workers {
		workers[i].marginal = workers[i].marginal[:0]
	}
	w.each(ctx, workers, tables, func(s *summer, block int) {
		for len(s.marginal) < len(out.costs) {
			s.marginal = append(s.marginal, top)
		}
		marginal := s.marginal[w.start(len(tables), block):]
		for i, at := range w.inner[len(tables)] {
			marginal[at] = min(marginal[at], s.sums[i])
		}
	})
	for i := range out.costs {
		out.costs[i] = top
	}
	for _, s := range workers {
		for i, least := range s.marginal {
			out.costs[i] = min(out.costs[i], least)
		}
	}
}
