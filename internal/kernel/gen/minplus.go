package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (e *element) product() {
	begin("product"+e.bits, "out, a, b *byte, rows, inner, width, aRow, aStep int, sign uint64")
	sign, inf := e.signBits(), e.infinity()
	out, a, rows := argument("out"), argument("a"), argument("rows")
	width, aRow, aStep := e.bytes("width"), e.bytes("aRow"), e.bytes("aStep")

	// block finds the next vectors of one output row, keeping them in registers.
	block := func(vectors int, column reg.Register) {
		best := make([]reg.VecVirtual, vectors)
		for v := range best {
			best[v] = load(inf)
		}
		left, right := clone(a), argument("b")
		build.ADDQ(column, right)
		e.countDown(argument("inner"), func() {
			x := build.YMM()
			e.broadcast(at(left), x)
			for v := range best {
				sum := build.YMM()
				e.add(at(right).Offset(v*vectorBytes), x, sum)
				e.min(sum, best[v], best[v])
			}
			build.ADDQ(aStep, left)
			build.ADDQ(width, right)
		})
		for v := range best {
			e.applySign(best[v], sign, inf)
			build.VMOVUPS(best[v], at(out).Offset(v*vectorBytes))
		}
		build.ADDQ(operand.U32(vectors*vectorBytes), out)
		build.ADDQ(operand.U32(vectors*vectorBytes), column)
	}

	e.countDown(rows, func() {
		column, rowDone := build.GP64(), e.label()
		build.XORQ(column, column)
		top := e.label()
		build.Label(top)
		remaining := clone(width)
		build.SUBQ(column, remaining)
		build.JZ(operand.LabelRef(rowDone))
		for _, vectors := range []int{1, 2, 3, 4, 5, 6, 7} {
			wider := e.label()
			if vectors < 7 {
				build.CMPQ(remaining, operand.U32(vectors*vectorBytes))
				build.JNE(operand.LabelRef(wider))
				block(vectors, column)
				build.JMP(operand.LabelRef(rowDone))
				build.Label(wider)
				continue
			}
			block(vectors, column)
			build.JMP(operand.LabelRef(top))
		}
		build.Label(rowDone)
		build.ADDQ(aRow, a)
	})
	end()
}

func (e *element) rowMinima() {
	begin("rowMinima"+e.bits, "out, table, in *byte, rows, width int, sign uint64")
	sign, inf := e.signBits(), e.infinity()
	out, table, in, width := argument("out"), argument("table"), argument("in"), e.bytes("width")
	// rows finds the next minima, which share each load of in.
	rows := func(n int) func() {
		return func() {
			best, starts := make([]reg.VecVirtual, n), make([]reg.Register, n)
			for i := range n {
				best[i], starts[i] = load(inf), clone(table)
				build.ADDQ(width, table)
			}
			e.eachVector(width, func(offset reg.Register) {
				x := load(indexed(in, offset))
				for i := range n {
					sum := build.YMM()
					e.add(indexed(starts[i], offset), x, sum)
					e.min(sum, best[i], best[i])
				}
			})
			if n == few {
				block(best).transpose()
				for _, column := range best[1:] {
					e.min(column, best[0], best[0])
				}
				e.applySign(best[0], sign, inf)
				build.VMOVUPS(best[0], at(out))
			} else {
				for i, row := range best {
					e.reduce(row)
					e.applySign(row, sign, inf)
					e.moveOne(row.AsX(), at(out).Offset(i*int(e.size)))
				}
			}
			build.ADDQ(operand.U8(n*int(e.size)), out)
		}
	}
	groups, rest := argument("rows"), argument("rows")
	build.SHRQ(operand.U8(2), groups)
	build.ANDQ(operand.U8(few-1), rest)
	e.repeat(groups, rows(few))
	e.repeat(rest, rows(1))
	end()
}

func (e *element) negate() {
	begin("negate"+e.bits, "row *byte, size int")
	inf := e.infinity()
	sign := e.negated(inf)
	build.VXORPS(inf, sign, sign)
	row := argument("row")
	e.eachVector(e.bytes("size"), func(offset reg.Register) {
		x := load(indexed(row, offset))
		e.applySign(x, sign, inf)
		build.VMOVUPS(x, indexed(row, offset))
	})
	end()
}

// eachMappedRow runs one of the bodies, by the argument whole, for each row of
// src, with the address in part that the row maps to.
func (e *element) eachMappedRow(whole, single func(src, width, mapped reg.Register)) {
	src, part, offsets := argument("src"), argument("part"), argument("at")
	rows, width := argument("rows"), e.bytes("width")
	loop := func(body func(src, width, mapped reg.Register)) func() {
		return func() {
			e.countDown(rows, func() {
				mapped := build.GP64()
				build.MOVLQSX(at(offsets), mapped)
				build.LEAQ(operand.Mem{Base: part, Index: mapped, Scale: e.size}, mapped)
				body(src, width, mapped)
				build.ADDQ(operand.U8(4), offsets)
				build.ADDQ(width, src)
			})
		}
	}
	build.CMPB(build.Load(build.Param("whole"), build.GP8()), operand.U8(0))
	e.either(loop(single), loop(whole))
}

func (e *element) spread() {
	begin("spread"+e.bits, "dst, src, part, at *byte, rows, width int, whole bool")
	dst := argument("dst")
	addRow := func(src, width reg.Register, term func(offset reg.Register) operand.Op) {
		e.eachVector(width, func(offset reg.Register) {
			x := load(indexed(src, offset))
			e.add(term(offset), x, x)
			build.VMOVUPS(x, indexed(dst, offset))
		})
		build.ADDQ(width, dst)
	}
	e.eachMappedRow(func(src, width, mapped reg.Register) {
		addRow(src, width, func(offset reg.Register) operand.Op { return indexed(mapped, offset) })
	}, func(src, width, mapped reg.Register) {
		term := build.YMM()
		e.broadcast(at(mapped), term)
		addRow(src, width, func(reg.Register) operand.Op { return term })
	})
	end()
}

func (e *element) project() {
	begin("project"+e.bits, "part, src, at *byte, rows, width int, whole bool")
	e.eachMappedRow(func(src, width, mapped reg.Register) {
		e.eachVector(width, func(offset reg.Register) {
			x := load(indexed(src, offset))
			e.min(indexed(mapped, offset), x, x)
			build.VMOVUPS(x, indexed(mapped, offset))
		})
	}, func(src, width, mapped reg.Register) {
		best := load(at(src))
		e.eachVector(width, func(offset reg.Register) { e.min(indexed(src, offset), best, best) })
		e.reduce(best)
		e.minOne(at(mapped), best.AsX(), best.AsX())
		e.moveOne(best.AsX(), at(mapped))
	})
	end()
}
