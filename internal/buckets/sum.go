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

// walk lays tables over the entries of a scope that holds theirs, and starts as theirs do. The first
// axis makes a row, and the first few a block.
type walk struct {
	sizes                    []int32 // of the other axes
	row, rows, block, blocks int
	// For each table in turn: the offsets of a block's rows, and its strides on the other axes.
	offsets, strides []int32
	tables           []*table
	out              *table // what is made of their sum
}

// newWalk returns a walk that lasts until the next call.
func (t *Tree) newWalk(scope []int32, tables []*table) *walk {
	w, split := &t.walk, 0
	*w = walk{sizes: w.sizes[:0], block: 1, blocks: 1, offsets: w.offsets, strides: w.strides[:0]}
	for ; split < len(scope) && (split == 0 || w.block*int(t.problem.Labels[scope[split]]) <= blockEntries); split++ {
		w.block *= int(t.problem.Labels[scope[split]])
	}
	for _, v := range scope[split:] {
		w.sizes, w.blocks = append(w.sizes, t.problem.Labels[v]), w.blocks*int(t.problem.Labels[v])
	}
	w.row = int(t.problem.Labels[scope[0]])
	w.rows = w.block / w.row
	w.offsets = slices.Grow(w.offsets[:0], w.rows*len(tables))[:w.rows*len(tables)]
	for index, tb := range tables {
		offsets, filled, axis := w.inner(index), 1, 1
		offsets[0] = 0
		for i, v := range scope[1:] {
			stride := int32(0)
			if axis < len(tb.scope) && tb.scope[axis] == v {
				stride, axis = tb.strides[axis], axis+1
			}
			if i+1 >= split {
				w.strides = append(w.strides, stride)
				continue
			}
			added := offsets[filled : filled*int(t.problem.Labels[v])]
			for at, offset := range offsets[:len(added)] {
				added[at] = offset + stride
			}
			filled += len(added)
		}
	}
	return w
}

func (w *walk) inner(table int) []int32 { return w.offsets[table*w.rows:][:w.rows] }

// start returns where a block starts in a table.
func (w *walk) start(table, block int) (offset int32) {
	rest, strides := uint32(block), w.strides[table*len(w.sizes):]
	for axis, size := range w.sizes {
		offset, rest = offset+int32(rest%uint32(size))*strides[axis], rest/uint32(size)
	}
	return offset
}

// each calls use with every block of the sum of the tables, which are the walk's first.
func (w *walk) each(ctx context.Context, workers []summer, tables []*table, out *table, use func(w *walk, s *summer, block int)) {
	w.tables, w.out = tables, out
	threads := parallel.Threads(len(workers), int64(w.block)*int64(w.blocks)*int64(len(tables)))
	if threads == 1 { // a closure would cost a small bucket as much as its sum
		w.sum(ctx, &workers[0], 0, w.blocks, use)
		return
	}
	parallel.Ranges(threads, w.blocks, func(worker, from, to int) { w.sum(ctx, &workers[worker], from, to, use) })
}

func (w *walk) sum(ctx context.Context, s *summer, from, to int, use func(w *walk, s *summer, block int)) {
	s.sums = slices.Grow(s.sums[:0], w.block)[:w.block]
	for block := from; block < to && (block%256 != 255 || ctx.Err() == nil); block++ {
		clear(s.sums)
		for i, tb := range w.tables {
			addRows(s.sums, tb.costs[w.start(i, block):], w.inner(i), w.row)
			for j := 0; i%safeTerms == safeTerms-1 && j < len(s.sums); j++ {
				s.sums[j] = min(s.sums[j], 2*top)
			}
		}
		use(w, s, block)
	}
}

// addRows adds the row at each offset to the next row of sums.
func addRows(sums, costs []int64, offsets []int32, length int) {
	switch length {
	case 2:
		for i, at := range offsets {
			to, from := (*[2]int64)(sums[2*i:]), (*[2]int64)(costs[at:])
			to[0], to[1] = to[0]+from[0], to[1]+from[1]
		}
	case 3:
		for i, at := range offsets {
			to, from := (*[3]int64)(sums[3*i:]), (*[3]int64)(costs[at:])
			to[0], to[1], to[2] = to[0]+from[0], to[1]+from[1], to[2]+from[2]
		}
	default:
		for i, at := range offsets {
			to := sums[i*length:][:length]
			for j, cost := range costs[at:][:length] {
				to[j] += cost
			}
		}
	}
}

// eliminate fills in the message: the least sum of the tables over the labels of v.
func (t *Tree) eliminate(ctx context.Context, workers []summer, tables []*table, v int32, message *table) {
	t.allocate(message)
	var scope [32]int32
	t.newWalk(append(append(scope[:0], v), message.scope...), tables).each(ctx, workers, tables, message, (*walk).leastOfRows)
}

func (w *walk) leastOfRows(s *summer, block int) {
	out, sums := w.out.costs[block*w.rows:][:w.rows], s.sums
	switch w.row {
	case 2:
		for i := range out {
			out[i] = min(top, sums[2*i], sums[2*i+1])
		}
	case 3:
		for i := range out {
			out[i] = min(top, sums[3*i], sums[3*i+1], sums[3*i+2])
		}
	default:
		for i := range out {
			out[i] = min(top, slices.Min(sums[i*w.row:][:w.row]))
		}
	}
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
	w.each(ctx, workers, tables, out, (*walk).lowerMarginal)
	for i := range out.costs {
		out.costs[i] = top
	}
	for _, s := range workers {
		for i, least := range s.marginal {
			out.costs[i] = min(out.costs[i], least)
		}
	}
}

// lowerMarginal keeps the least sums in the thread's own copy of the walk's last table.
func (w *walk) lowerMarginal(s *summer, block int) {
	for len(s.marginal) < len(w.out.costs) {
		s.marginal = append(s.marginal, top)
	}
	marginal := s.marginal[w.start(len(w.tables), block):]
	for i, at := range w.inner(len(w.tables)) {
		row := marginal[at:][:w.row]
		for j, sum := range s.sums[i*w.row:][:w.row] {
			row[j] = min(row[j], sum)
		}
	}
}
