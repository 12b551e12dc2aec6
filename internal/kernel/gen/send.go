package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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
