package main

import (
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
