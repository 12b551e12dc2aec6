package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// whole holds the instructions for one integer type. Those on 16 bits saturate.
type whole struct {
	element
	never uint32 // in each lane
}

func writeFields() {
	for _, w := range []*whole{
		{element{bits: "16", size: 2, add: build.VPADDSW, sub: build.VPSUBSW, min: build.VPMINSW, max: build.VPMAXSW, broadcast: build.VPBROADCASTW}, 0x7fff7fff},
		{element{bits: "32", size: 4, add: build.VPADDD, sub: build.VPSUBD, min: build.VPMINSD, max: build.VPMAXSD, broadcast: build.VPBROADCASTD}, 1 << 30},
	} {
		w.inf = build.ConstData("never"+w.bits, operand.U32(w.never))
		w.visit("Near", w.sendNear)
		if w.size == 4 {
			w.visit("Convex", w.sendConvex)
			w.visit("Table", w.sendTable)
		}
	}
}

// Offsets in kernel.Node, kernel.Pattern and kernel.Arc.
const (
	nodeEdge, nodePattern                                 = 0, 4
	patternFirst, patternMiddle, patternEnd, patternShare = 0, 4, 8, 12
	arcEdge, arcSlope, arcCap, arcBytes                   = 4, 8, 12, 16
)

func word(from operand.Mem) reg.GPVirtual {
	r := build.GP64()
	build.MOVLQSX(from, r)
	return r
}

func (w *whole) neverVector() reg.VecVirtual {
	y := build.YMM()
	build.VPBROADCASTD(w.inf, y)
	return y
}

// rowAt turns the number of a row into its address in a block.
func rowAt(block operand.Op, row reg.Register, rowBytes operand.Op) reg.Register {
	build.IMULQ(rowBytes, row)
	build.ADDQ(block, row)
	return row
}

// clip gives the lanes past the labels the value never, whatever was read for them.
func (w *whole) clip(y reg.VecVirtual, mask operand.Mem, never reg.VecVirtual) {
	if w.max(mask, y, y); w.size == 4 {
		w.min(never, y, y)
	}
}

// store writes a vector of a row, but nothing past its end.
func (w *whole) store(y reg.VecVirtual, row, offset reg.Register, vector int) {
	to, end := indexed(row, offset).Offset(vector*vectorBytes), build.GP64()
	part, done := w.label(), w.label()
	build.LEAQ(at(offset).Offset((vector+1)*vectorBytes), end)
	build.CMPQ(end, argument("stride"))
	build.JGT(operand.LabelRef(part))
	build.VMOVDQU(y, to)
	build.JMP(operand.LabelRef(done))
	build.Label(part)
	build.VPMASKMOVD(y, load(indexed(argument("stored"), offset).Offset(vector*vectorBytes)), to)
	build.Label(done)
}

// eachArc runs body for the arcs from one address up to another, and uses the first up.
func (w *whole) eachArc(arc reg.Register, end operand.Op, body func()) {
	top, done := w.label(), w.label()
	build.CMPQ(arc, end)
	build.JGE(operand.LabelRef(done))
	build.Label(top)
	body()
	build.ADDQ(operand.U8(arcBytes), arc)
	build.CMPQ(arc, end)
	build.JLT(operand.LabelRef(top))
	build.Label(done)
}

// normalise sets every lane of y to the least of them, and adds that to the sum.
func (w *whole) normalise(y reg.VecVirtual, sum reg.Register) {
	t, r := build.YMM(), build.GP64()
	build.VPERM2I128(operand.U8(1), y, y, t)
	w.min(t, y, y)
	for shift := uint8(8); shift >= w.size; shift /= 2 {
		build.VPALIGNR(operand.U8(shift), y, y, t)
		w.min(t, y, y)
	}
	if build.VMOVD(y.AsX(), r.As32()); w.size == 2 {
		build.MOVWQSX(r.As16(), r)
	} else {
		build.MOVLQSX(r.As32(), r)
	}
	build.ADDQ(r, sum)
}

// sender writes an edge's message from the costs in near, less their least.
type sender func(arc, message, width reg.Register, least reg.VecVirtual)

func (w *whole) visit(form string, send sender) {
	build.TEXT("visit"+form+w.bits, build.NOSPLIT, "func(order, nodes, patterns, arcs, rows, unary, messages, tables, mask, stored, belief, share, near, far *byte, "+
		"count, step, stride, width, labels, taps, passes, square int, ceiling float32) int64")
	build.Pragma("noescape")
	order, left, last, own := build.AllocLocal(8), build.AllocLocal(8), build.AllocLocal(8), build.AllocLocal(8)
	build.MOVQ(argument("order"), order)
	build.MOVQ(argument("count"), left)
	width, sum, top := argument("width"), build.GP64(), w.label()
	build.XORQ(sum, sum)
	build.Label(top)

	row := build.GP64()
	build.MOVQ(order, row)
	build.MOVLQSX(at(row), row)
	node := operand.Mem{Base: argument("nodes"), Index: row, Scale: 8}
	build.MOVQ(rowAt(argument("messages"), word(node.Offset(nodeEdge)), argument("stride")), own)
	pattern := word(node.Offset(nodePattern))
	build.SHLQ(operand.U8(4), pattern)
	build.ADDQ(argument("patterns"), pattern)
	arcAt := func(field int) reg.Register {
		r := word(at(pattern).Offset(field))
		build.SHLQ(operand.U8(4), r)
		build.ADDQ(argument("arcs"), r)
		return r
	}
	rows := argument("rows")
	build.TESTQ(rows, rows)
	w.either(func() {}, func() { build.MOVLQSX(operand.Mem{Base: rows, Index: row, Scale: 4}, row) })
	first, end := arcAt(patternFirst), arcAt(patternEnd)
	w.believe(rowAt(argument("unary"), row, argument("stride")), own, first, end, width, sum, at(pattern).Offset(patternShare))

	middle := arcAt(patternMiddle)
	build.CMPQ(argument("step"), operand.U8(0))
	build.CMOVQGT(middle, first)
	build.CMOVQLT(middle, end)
	build.MOVQ(end, last)
	w.eachArc(first, last, func() {
		message, least, never := rowAt(own, word(at(first).Offset(arcEdge)), argument("stride")), w.neverVector(), w.neverVector()
		share, mask, near := argument("share"), argument("mask"), argument("near")
		// On a grid, the edges of the nodes to come lie next in memory.
		ahead := build.GP64()
		build.LEAQ(at(width).Offset(256), ahead)
		rowAt(message, ahead, argument("step"))
		w.eachVector(width, func(offset reg.Register) {
			build.PREFETCHT0(indexed(ahead, offset))
			y := load(indexed(share, offset))
			w.sub(indexed(message, offset), y, y)
			w.clip(y, indexed(mask, offset), never)
			build.VMOVDQU(y, indexed(near, offset))
			w.min(y, least, least)
		})
		w.normalise(least, sum)
		send(first, message, width, least)
	})
	build.ADDQ(argument("step"), order)
	build.DECQ(left)
	build.JNZ(operand.LabelRef(top))
	build.Store(sum, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}

// believe fills in a node's belief and share.
func (w *whole) believe(unary reg.Register, own operand.Mem, first, end, width, sum reg.Register, share operand.Mem) {
	least, never, part, stride := w.neverVector(), w.neverVector(), build.YMM(), argument("stride")
	w.broadcast(share, part)
	w.eachVector(width, func(offset reg.Register) {
		y, arc, messages := load(indexed(unary, offset)), clone(first), clone(offset)
		build.ADDQ(own, messages)
		w.eachArc(arc, end, func() {
			edge := word(at(arc).Offset(arcEdge))
			build.IMULQ(stride, edge)
			w.add(indexed(messages, edge), y, y)
		})
		w.clip(y, indexed(argument("mask"), offset), never)
		build.VMOVDQU(y, indexed(argument("belief"), offset))
		w.min(y, least, least)
	})
	w.normalise(least, sum)
	belief, shares := argument("belief"), argument("share")
	w.eachVector(width, func(offset reg.Register) {
		y := load(indexed(belief, offset))
		if w.sub(least, y, y); w.size == 2 {
			build.VPADDW(y, y, y)
			build.VPMULHUW(part, y, y)
		} else {
			t := build.YMM()
			build.VPSRLD(operand.U8(22), y, t)
			build.VPSUBD(t, y, y)
			build.VCVTDQ2PS(y, y)
			build.VMULPS(part, y, y)
			build.VCVTTPS2DQ(y, y)
		}
		build.VMOVDQU(y, indexed(shares, offset))
	})
}

func (w *whole) slopeAndCap(arc reg.Register) (slope, limit reg.VecVirtual) {
	slope, limit = build.YMM(), build.YMM()
	w.broadcast(at(arc).Offset(arcSlope), slope)
	w.broadcast(at(arc).Offset(arcCap), limit)
	return slope, limit
}

// inBlocks runs body on four vectors at a time, and then on single ones.
func (w *whole) inBlocks(width reg.Register, body func(offset reg.Register, vectors int)) {
	offset := build.GP64()
	build.XORQ(offset, offset)
	for _, vectors := range []int{4, 1} {
		top, done, next := w.label(), w.label(), build.GP64()
		build.Label(top)
		build.LEAQ(at(offset).Offset(vectors*vectorBytes), next)
		build.CMPQ(next, width)
		build.JGT(operand.LabelRef(done))
		body(offset, vectors)
		build.ADDQ(operand.U32(vectors*vectorBytes), offset)
		build.JMP(operand.LabelRef(top))
		build.Label(done)
	}
}

// sendNear looks at the nearest labels on both sides. Each further pass looks four times as far.
func (w *whole) sendNear(arc, message, width reg.Register, least reg.VecVirtual) {
	slope, limit := w.slopeAndCap(arc)
	curve := build.YMM()
	build.VMOVQ(argument("square"), curve.AsX())
	w.broadcast(curve.AsX(), curve)
	build.VPAND(slope, curve, curve)
	w.add(curve, curve, curve)
	from, stride, passes, top, done := argument("near"), build.GP64(), argument("passes"), w.label(), w.label()
	build.MOVQ(operand.U32(w.size), stride)
	build.Label(top)
	to := argument("near")
	build.ADDQ(argument("far"), to)
	build.SUBQ(from, to)
	build.CMPQ(passes, operand.U8(1))
	build.CMOVQEQ(message, to)
	w.inBlocks(width, func(offset reg.Register, vectors int) {
		before := build.GP64()
		build.LEAQ(indexed(from, offset), before)
		after, best, cost, rise := clone(before), make([]reg.VecVirtual, vectors), zero(), load(slope)
		for v := range best {
			best[v] = load(at(before).Offset(v * vectorBytes))
		}
		w.repeat(argument("taps"), func() {
			build.SUBQ(stride, before)
			build.ADDQ(stride, after)
			w.add(rise, cost, cost)
			w.add(curve, rise, rise)
			for v := range best {
				y := load(at(before).Offset(v * vectorBytes))
				w.min(at(after).Offset(v*vectorBytes), y, y)
				w.add(cost, y, y)
				w.min(y, best[v], best[v])
			}
		})
		for v, y := range best {
			w.sub(least, y, y)
			w.min(limit, y, y)
			w.store(y, to, offset, v)
		}
	})
	build.DECQ(passes)
	build.JZ(operand.LabelRef(done))
	build.MOVQ(to, from)
	build.SHLQ(operand.U8(2), stride)
	w.add(slope, slope, slope)
	w.add(slope, slope, slope)
	build.VPXOR(least, least, least)
	build.JMP(operand.LabelRef(top))
	build.Label(done)
}

// sendConvex is for a quadratic with no cap. Label j+1 is a better source than j for the label x
// exactly if turn[j] = near[j+1] − near[j] + slope·(2j+1) < 2·slope·x. If the turns ascend, as
// they do on a convex model, each vector of labels has few sources, and they are easy to find.
func (w *whole) sendConvex(arc, message, width reg.Register, least reg.VecVirtual) {
	lanes := build.GLOBL("lanes", build.RODATA|build.NOPTR)
	for lane := range 8 {
		build.DATA(4*lane, operand.U32(lane))
	}
	slope, limit := w.slopeAndCap(arc)
	near, turns, lifted := argument("near"), argument("far"), argument("far")
	build.LEAQ(operand.Mem{Base: lifted, Index: width, Scale: 4}, lifted)
	// ramp is the level 2·slope·x and square is slope·x², for a vector of labels.
	ramp, square, leap, rise := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	build.VPSLLD(operand.U8(4), slope, leap)
	start := func() {
		build.VPMULLD(lanes, slope, ramp)
		build.VPMULLD(lanes, ramp, square)
		build.VPADDD(ramp, ramp, ramp)
	}
	step := func() {
		build.VPADDD(ramp, leap, rise)
		build.VPADDD(rise, ramp, ramp)
		build.VPSLLD(operand.U8(2), ramp, ramp)
		build.VPADDD(ramp, square, square)
		build.VMOVDQA(rise, ramp)
	}
	start()
	w.eachVector(width, func(offset reg.Register) {
		y, own := load(indexed(near, offset).Offset(4)), load(indexed(near, offset))
		build.VPSUBD(own, y, y)
		build.VPADDD(slope, y, y)
		build.VPADDD(ramp, y, y)
		build.VMOVDQU(y, indexed(turns, offset))
		build.VPADDD(square, own, own)
		build.VMOVDQU(own, indexed(lifted, offset))
		step()
	})
	build.VPBROADCASTD(build.ConstData("largest32", operand.U32(math.MaxInt32)), rise)
	build.VMOVDQU(rise, operand.Mem{Base: turns, Index: argument("labels"), Scale: 4, Disp: -4})
	build.VMOVDQU(rise, indexed(turns, width))
	falls, otherwise, done := zero(), w.label(), w.label()
	w.eachVector(width, func(offset reg.Register) {
		y := load(indexed(turns, offset))
		build.VPCMPGTD(indexed(turns, offset).Offset(4), y, y)
		build.VPOR(y, falls, falls)
	})
	build.VPTEST(falls, falls)
	build.JNZ(operand.LabelRef(otherwise))

	start()
	source, level := build.GP64(), zero() // that of the first lane
	build.XORQ(source, source)
	turnAt := operand.Mem{Base: turns, Index: source, Scale: 4}
	w.eachVector(width, func(offset reg.Register) {
		advance, more, enough, y, count := w.label(), w.label(), w.label(), build.YMM(), build.GP64()
		build.Label(advance)
		build.VPCMPGTD(turnAt, level, y)
		build.VMOVMSKPS(y, count.As32())
		build.POPCNTL(count.As32(), count.As32())
		build.ADDQ(count, source)
		build.CMPQ(count, operand.U8(8))
		build.JEQ(operand.LabelRef(advance))

		// slope·(x − j)² is slope·x², less j times the level of x, plus slope·j².
		// Even and odd sources have their own sums, so that each waits for fewer.
		best, odd, double := w.neverVector(), w.neverVector(), build.YMM()
		costs := [2]reg.VecVirtual{build.YMM(), build.YMM()}
		build.VMOVQ(source, y.AsX())
		build.VPBROADCASTD(y.AsX(), y)
		build.VPMULLD(ramp, y, costs[0])
		build.VPADDD(ramp, costs[0], costs[1])
		build.VPADDD(ramp, ramp, double)
		build.Label(more)
		for j := range 8 {
			into := []reg.VecVirtual{best, odd}[j%2]
			build.VPBROADCASTD(operand.Mem{Base: lifted, Index: source, Scale: 4, Disp: 4 * j}, y)
			build.VPSUBD(costs[j%2], y, y)
			build.VPMINSD(y, into, into)
			build.VPADDD(double, costs[j%2], costs[j%2])
		}
		build.VPCMPGTD(turnAt, ramp, y)
		build.VMOVMSKPS(y, count.As32())
		build.TESTB(operand.U8(128), count.As8())
		build.JZ(operand.LabelRef(enough))
		build.ADDQ(operand.U8(8), source)
		build.JMP(operand.LabelRef(more))
		build.Label(enough)
		build.VPMINSD(odd, best, best)
		build.VPADDD(square, best, best)
		build.VPSUBD(least, best, best)
		build.VPMINSD(limit, best, best)
		w.store(best, message, offset, 0)
		build.VPADDD(leap, level, level)
		step()
	})
	build.JMP(operand.LabelRef(done))
	build.Label(otherwise)
	w.sendNear(arc, message, width, least)
	build.Label(done)
}

// sendTable goes through a whole table, times the edge's weight.
func (w *whole) sendTable(arc, message, width reg.Register, least reg.VecVirtual) {
	weight, table, ceiling := build.YMM(), word(at(arc).Offset(arcCap)), (&element{broadcast: build.VBROADCASTSS}).splat("ceiling")
	build.VBROADCASTSS(at(arc).Offset(arcSlope), weight)
	build.IMULQ(argument("labels"), table)
	rowAt(argument("tables"), table, width)
	w.inBlocks(width, func(offset reg.Register, vectors int) {
		best, row, near := make([]reg.VecVirtual, vectors), build.GP64(), argument("near")
		for v := range best {
			best[v] = w.neverVector()
		}
		build.LEAQ(indexed(table, offset), row)
		w.countDown(argument("labels"), func() {
			cost, y := build.YMM(), build.YMM()
			build.VPBROADCASTD(at(near), cost)
			for v := range best {
				build.VMULPS(at(row).Offset(v*vectorBytes), weight, y)
				build.VMINPS(ceiling, y, y)
				build.VCVTTPS2DQ(y, y)
				build.VPADDD(cost, y, y)
				build.VPMINSD(y, best[v], best[v])
			}
			build.ADDQ(operand.U8(4), near)
			build.ADDQ(width, row)
		})
		for v, y := range best {
			build.VPSUBD(least, y, y)
			w.store(y, message, offset, v)
		}
	})
}
