package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachMessage runs body with the address of one vector in each of count messages.
func (e *element) eachMessage(messages, offset, size, count reg.Register, body func(operand.Mem)) {
	message := clone(messages)
	e.repeat(count, func() {
		body(indexed(message, offset))
		build.ADDQ(size, message)
	})
}

func (e *element) share() {
	begin("share"+e.bits, "belief, own, messages *byte, size, count, from, to int, weight float"+e.bits)
	own := argument("own")
	e.writeShare(argument("belief"), argument("messages"), e.bytes("size"), argument("count"),
		func(offset reg.Register) reg.VecVirtual { return load(indexed(own, offset)) })
	end()
}

// writeShare also reads the arguments from, to and weight.
func (e *element) writeShare(belief, messages, size, count reg.Register, own func(offset reg.Register) reg.VecVirtual) {
	inf := e.infinity()
	minusInf, least := e.negated(inf), load(inf)
	e.eachVector(size, func(offset reg.Register) {
		x := own(offset)
		e.eachMessage(messages, offset, size, count, func(message operand.Mem) { e.sub(message, x, x) })
		e.alive(x, inf, minusInf)
		e.min(x, least, least)
		build.VMOVUPS(x, indexed(belief, offset))
	})
	e.reduce(least)

	empty := build.YMM()
	e.compare(equal, inf, least, empty)
	build.VPTEST(empty, empty)
	e.either(func() {
		weight, from, takers := e.splat("weight"), argument("from"), argument("to")
		build.SUBQ(from, takers)
		build.IMULQ(size, from)
		build.ADDQ(messages, from)
		e.eachVector(size, func(offset reg.Register) {
			x := load(indexed(belief, offset))
			e.sub(least, x, x)
			e.mul(weight, x, x)
			e.eachMessage(from, offset, size, takers, func(message operand.Mem) {
				sum := build.YMM()
				e.add(message, x, sum)
				build.VMOVUPS(sum, message)
			})
		})
	}, func() {})
}

func (e *element) settle() {
	begin("settle"+e.bits, "held, own, messages *byte, size, count int, margin float"+e.bits)
	e.writeSettle(argument("held"), argument("own"), argument("messages"), e.bytes("size"), argument("count"))
	end()
}

// writeSettle also reads the argument margin.
func (e *element) writeSettle(held, own, messages, size, count reg.Register) {
	inf, margin := e.infinity(), e.splat("margin")
	minusInf := e.negated(inf)
	e.eachVector(size, func(offset reg.Register) {
		sum, lost, magnitude := load(indexed(own, offset)), zero(), zero()
		e.eachMessage(messages, offset, size, count, func(message operand.Mem) {
			x, next, taken, t := load(message), build.YMM(), build.YMM(), build.YMM()
			e.sub(x, sum, next)
			e.sub(next, sum, taken)
			e.add(taken, next, t)
			e.sub(t, sum, t)
			e.sub(x, taken, taken)
			e.add(taken, t, t)
			e.add(t, lost, lost)
			e.max(e.negated(x), x, x)
			e.add(x, magnitude, magnitude)
			build.VMOVUPS(next, sum)
		})
		e.mul(margin, magnitude, magnitude)
		e.sub(magnitude, lost, lost)
		e.add(lost, sum, sum)
		e.alive(sum, inf, minusInf)
		build.VMOVUPS(sum, indexed(held, offset))
	})
}

func (e *element) extrapolate() {
	begin("extrapolate"+e.bits, "current, previous *byte, size int, factor float"+e.bits)
	factor, nothing := e.splat("factor"), zero()
	current, previous := argument("current"), argument("previous")
	e.eachVector(e.bytes("size"), func(offset reg.Register) {
		x, step, finite := load(indexed(current, offset)), build.YMM(), build.YMM()
		e.sub(indexed(previous, offset), x, step)
		build.VMOVUPS(x, indexed(previous, offset))
		e.sub(step, step, finite)
		e.compare(equal, nothing, finite, finite)
		build.VANDPS(finite, step, step)
		e.mul(factor, step, step)
		e.add(step, x, x)
		build.VMOVUPS(x, indexed(current, offset))
	})
	end()
}
