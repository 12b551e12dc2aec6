package proximal

import (
	"slices"

	"github.com/taut-mrf/taut/internal/parallel"
)

// layout is the order of a sweep. Each block but the last has a range of variables to
// itself, so threads can take one each. The last has the rows that span two ranges.
type layout struct {
	blocks    []block
	awakeWork int64
	moved     []bool // by variable: its cost has changed since the last layout

	// Working memory.
	spareRows     []row
	spareLiterals []Literal
	spans         []span
	order, starts []int32
	awake         []int32
	scratch       []int64
}

type block struct {
	rows      []row
	variables []int32
}

// span is the range of a row's variables.
type span struct {
	first, last int32
	block       int32
}

const asleep, dropped = -1, -2

// Rows are sorted by their first variable, to within 2^bucketBits.
const bucketBits = 3

// layOut puts the rows in the order of their variables, and in blocks.
func (p *Program) layOut() {
	work := p.classify()
	threads := parallel.Threads(p.threads, 2*work)
	// Each range ends at the first variable of the row that takes it past its share.
	ends, done := make([]int32, 0, threads), int64(0)
	for _, i := range p.order {
		if p.spans[i].block != asleep {
			if done += sweepWork * int64(p.rows[i].end-p.rows[i].start); done*int64(threads) > work*int64(len(ends)+1) {
				ends = append(ends, p.spans[i].first>>bucketBits<<bucketBits)
			}
		}
	}
	ends = append(ends, int32(len(p.centres)))
	seam, sleepers := int32(len(ends)), int32(len(ends)+1)
	rowsIn, literalsIn := make([]int32, sleepers+2), make([]int32, sleepers+2)
	home := int32(0)
	for _, i := range p.order {
		s := &p.spans[i]
		for s.first >= ends[home] {
			home++
		}
		switch {
		case s.block == asleep:
			s.block = sleepers
		case s.last < ends[home]:
			s.block = home
		default:
			s.block = seam
		}
		rowsIn[s.block+1]++
		literalsIn[s.block+1] += p.rows[i].end - p.rows[i].start
	}
	for b := range sleepers + 1 {
		rowsIn[b+1], literalsIn[b+1] = rowsIn[b+1]+rowsIn[b], literalsIn[b+1]+literalsIn[b]
	}
	rows, literals := resize(p.spareRows, len(p.order)), resize(p.spareLiterals, int(literalsIn[sleepers+1]))
	p.blocks = p.blocks[:0]
	variables := p.awake
	for b := range seam + 1 {
		count, _ := slices.BinarySearch(variables, ends[min(b, seam-1)])
		p.blocks, variables = append(p.blocks, block{rows[rowsIn[b]:rowsIn[b+1]], variables[:count]}), variables[count:]
	}
	for _, i := range p.order {
		r, b := p.rows[i], p.spans[i].block
		start := literalsIn[b]
		literalsIn[b] += int32(copy(literals[start:], p.literals[r.start:r.end]))
		rows[rowsIn[b]] = row{start, literalsIn[b], max(r.floor, r.multiplier), r.floor}
		rowsIn[b]++
	}
	p.spareRows, p.spareLiterals, p.rows, p.literals = p.rows, p.literals, rows, literals
	p.awakeWork = 1000 + work + 4*int64(len(p.awake))
	p.work += 12*int64(len(p.literals)) + 80*int64(len(p.rows)) + 8*int64(len(p.centres))
}

// classify lists the rows that stay, in order, and the variables that are awake. A row
// sleeps if it holds exactly, and all its variables rest at 0 or 1. It returns the work
// of sweeping the others.
func (p *Program) classify() (work int64) {
	for v, centre := range p.centres {
		value := p.values[2*v]
		p.moved[v] = p.moved[v] || (value > 0 || centre != inset) && (value < one || centre != one-inset)
	}
	p.spans, p.starts = resize(p.spans, len(p.rows)), resize(p.starts, len(p.centres)>>bucketBits+2)
	clear(p.starts)
	for i, r := range p.rows {
		literals := p.literals[r.start:r.end]
		if r.multiplier == 0 && r.floor == 0 {
			p.spans[i].block = dropped
			delete(p.known, keyOf(literals))
			continue
		}
		s, sum, moved := span{first: int32(len(p.centres))}, int64(0), false
		for _, l := range literals {
			s.first, s.last = min(s.first, int32(l>>1)), max(s.last, int32(l>>1))
			sum, moved = sum+max(0, min(one, p.values[l])), moved || p.moved[l>>1]
		}
		if s.block = asleep; moved || sum != one {
			s.block, work = 0, work+sweepWork*int64(len(literals))
		}
		p.spans[i] = s
		p.starts[s.first>>bucketBits+1]++
	}
	for b := range len(p.starts) - 1 {
		p.starts[b+1] += p.starts[b]
	}
	p.order = resize(p.order, int(p.starts[len(p.starts)-1]))
	for i, s := range p.spans {
		if s.block == dropped {
			continue
		}
		p.order[p.starts[s.first>>bucketBits]] = int32(i)
		if p.starts[s.first>>bucketBits]++; s.block != asleep {
			for _, l := range p.literals[p.rows[i].start:p.rows[i].end] {
				p.moved[l>>1] = true
			}
		}
	}
	p.awake = p.awake[:0]
	for v, moved := range p.moved {
		if moved {
			p.awake = append(p.awake, int32(v))
		}
	}
	clear(p.moved)
	return work
}

func resize[T any](s []T, size int) []T {
	if cap(s) < size {
		return make([]T, size, size+size/2)
	}
	return s[:size]
}
