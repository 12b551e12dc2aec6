package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// writeSoft writes the sum-product kernels, for float64. They follow soft.go step by step.
func writeSoft(e *element) {
	e.exp()
	e.log()
	e.mix()
	e.blend()
}

// terms loads a table of constants, one to a register.
func (e *element) terms(count int) []reg.VecVirtual {
	table, loaded := argument("terms"), make([]reg.VecVirtual, count)
	for i := range loaded {
		loaded[i] = build.YMM()
		e.broadcast(at(table).Offset(8*i), loaded[i])
	}
	return loaded
}

// horner sets sum to the polynomial in x whose terms run from the highest power.
func (e *element) horner(sum, x reg.VecVirtual, terms []reg.VecVirtual) {
	so := terms[0]
	for _, term := range terms[1:] {
		e.mul(x, so, sum)
		e.add(term, sum, sum)
		so = sum
	}
}

func (e *element) exp() {
	begin("exp64", "dst, src, terms *byte, size int")
	dst, src, t := argument("dst"), argument("src"), e.terms(13)
	underflow, log2e, shifter, ln2 := t[0], t[1], t[2], t[3]
	e.eachVector(e.bytes("size"), func(offset reg.Register) {
		x, shifted, series := build.YMM(), build.YMM(), build.YMM()
		e.max(indexed(src, offset), underflow, x)
		e.mul(log2e, x, shifted)
		e.add(shifter, shifted, shifted)
		e.sub(shifter, shifted, series)
		e.mul(ln2, series, series)
		e.sub(series, x, x)
		e.horner(series, x, t[4:])
		build.VPSLLQ(operand.U8(52), shifted, shifted)
		build.VPADDQ(shifted, series, series)
		e.compare(greater, indexed(src, offset), underflow, x)
		build.VANDNPS(series, x, series)
		build.VMOVUPS(series, indexed(dst, offset))
	})
	end()
}

func (e *element) log() {
	build.TEXT("log64", build.NOSPLIT, "func(dst, src, terms *byte, size int) float64")
	build.Pragma("noescape")
	dst, src, table, least := argument("dst"), argument("src"), argument("terms"), e.infinity()
	term := func(i int) reg.VecVirtual {
		y := build.YMM()
		e.broadcast(at(table).Offset(8*i), y)
		return y
	}
	series := []reg.VecVirtual{term(7), term(8), term(9), term(10), term(11), term(12)}
	offsetBits, mantissaBits, rootHalf, one := term(0), term(1), term(2), term(5)
	e.eachVector(e.bytes("size"), func(offset reg.Register) {
		power, ratio, square, sum := build.YMM(), build.YMM(), build.YMM(), build.YMM()
		build.VPADDQ(indexed(src, offset), offsetBits, power)
		build.VPAND(mantissaBits, power, ratio)
		build.VPADDQ(rootHalf, ratio, ratio)
		build.VPSRLQ(operand.U8(52), power, power)
		build.VPOR(term(3), power, power)
		e.sub(term(4), power, power)
		e.mul(term(6), power, power)
		e.add(one, ratio, square)
		e.sub(one, ratio, ratio)
		build.VDIVPD(square, ratio, ratio)
		e.mul(ratio, ratio, square)
		e.horner(sum, square, series)
		e.mul(ratio, sum, sum)
		e.add(power, sum, sum)
		e.min(sum, least, least)
		build.VMOVUPS(sum, indexed(dst, offset))
	})
	e.reduce(least)
	build.Store(least.AsX(), build.ReturnIndex(0))
	end()
}

// field loads a 32-bit field, as a count of entries or of their bytes.
func field(base reg.Register, offset int, inBytes bool) reg.Register {
	r := build.GP64()
	build.MOVLQSX(at(base).Offset(offset), r)
	if inBytes {
		build.SHLQ(operand.U8(3), r)
	}
	return r
}

func (e *element) mix() {
	begin("mix64", "out, in, tables, links *byte, count int")
	out, links := argument("out"), argument("links")
	e.countDown(argument("count"), func() {
		locate := func(base string, offset int) reg.Register {
			r := build.GP64()
			build.MOVQ(at(links).Offset(offset), r)
			build.LEAQ(operand.Mem{Base: argument(base), Index: r, Scale: 8}, r)
			return r
		}
		in, column, width := locate("in", 0), locate("tables", 8), field(links, 20, true)
		left := clone(width)
		block := func(vectors int) {
			sums := make([]reg.VecVirtual, vectors)
			for v := range sums {
				sums[v] = zero()
			}
			factor, row := clone(in), clone(column)
			e.countDown(field(links, 16, false), func() {
				x := build.YMM()
				e.broadcast(at(factor), x)
				for v := range sums {
					product := build.YMM()
					e.mul(at(row).Offset(v*vectorBytes), x, product)
					e.add(product, sums[v], sums[v])
				}
				build.ADDQ(operand.U8(8), factor)
				build.ADDQ(width, row)
			})
			for v := range sums {
				build.VMOVUPS(sums[v], at(out).Offset(v*vectorBytes))
			}
			build.ADDQ(operand.U32(vectors*vectorBytes), out)
			build.ADDQ(operand.U32(vectors*vectorBytes), column)
			build.SUBQ(operand.U32(vectors*vectorBytes), left)
		}
		top, done := e.label(), e.label()
		build.Label(top)
		for _, vectors := range []int{4, 2, 1} {
			narrower := e.label()
			build.CMPQ(left, operand.U32(vectors*vectorBytes))
			build.JLT(operand.LabelRef(narrower))
			block(vectors)
			build.JZ(operand.LabelRef(done))
			build.JMP(operand.LabelRef(top))
			build.Label(narrower)
		}
		build.Label(done)
		build.ADDQ(operand.U8(24), links)
	})
	end()
}

func (e *element) blend() {
	begin("blend64", "sent, beliefs, own, received, hubs *byte, count int, boost, clip float64")
	sent, beliefs, own, received, hubs := argument("sent"), argument("beliefs"), argument("own"), argument("received"), argument("hubs")
	boost, high, inf := e.splat("boost"), e.splat("clip"), e.infinity()
	low := e.negated(high)
	e.countDown(argument("count"), func() {
		width, degree, share := field(hubs, 0, true), field(hubs, 4, false), build.YMM()
		e.broadcast(at(hubs).Offset(8), share)
		e.eachVector(width, func(offset reg.Register) {
			sum, row := load(indexed(own, offset)), clone(received)
			e.repeat(degree, func() {
				e.add(indexed(row, offset), sum, sum)
				build.ADDQ(width, row)
			})
			e.mul(share, sum, sum)
			build.VMOVUPS(sum, indexed(beliefs, offset))
		})
		e.repeat(degree, func() {
			shortfall := func(offset reg.Register) reg.VecVirtual {
				y := load(indexed(received, offset))
				e.sub(indexed(beliefs, offset), y, y)
				return y
			}
			lowest := load(inf)
			e.eachVector(width, func(offset reg.Register) { e.min(shortfall(offset), lowest, lowest) })
			e.reduce(lowest)
			e.eachVector(width, func(offset reg.Register) {
				target, change := shortfall(offset), build.YMM()
				e.sub(target, lowest, target)
				e.sub(indexed(sent, offset), target, change)
				e.min(high, change, change)
				e.max(low, change, change)
				e.mul(boost, change, change)
				e.add(change, target, target)
				build.VMOVUPS(target, indexed(sent, offset))
			})
			build.ADDQ(width, sent)
			build.ADDQ(width, received)
		})
		build.ADDQ(width, beliefs)
		build.ADDQ(width, own)
		build.ADDQ(operand.U8(16), hubs)
	})
	end()
}
