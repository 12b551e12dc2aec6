package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernel.Way.
const (
	wayLabels = 12
	wayTurned = 14
	wayHops   = 15
	wayBytes  = 16
)

const few = 4

// block is a table of four rows, in registers.
type block [few]reg.VecVirtual

// fewKernels writes the kernels for few labels. They always read four rows, and
// then raise those that the table lacks to +Inf.
type fewKernels struct {
	*element
	// floors is four times −Inf, then four times +Inf. From entry 4−n on, it
	// leaves n lanes of a maximum alone and makes the rest +Inf.
	floors operand.Mem
}

func writeFew(e *element) {
	k := fewKernels{e, build.GLOBL("floors", build.RODATA|build.NOPTR)}
	for i := range 2 * few {
		build.DATA(8*i, operand.U64(math.Float64bits(math.Inf(2*(i/few)-1))))
	}
	k.pullPairs()
	k.pullCycles()
	k.balancePair()
}

// eachWay writes a function that runs body for each way.
func (k fewKernels) eachWay(name string, body func(w *wayLoop)) {
	begin(name, "out, memory, ways *byte, count int, sign uint64")
	w := &wayLoop{
		fewKernels: k, sign: k.signBits(), inf: k.infinity(),
		out: argument("out"), memory: argument("memory"), way: argument("ways"), floorsEnd: build.GP64(),
	}
	build.LEAQ(k.floors.Offset(8*few), w.floorsEnd)
	k.repeat(argument("count"), func() {
		body(w)
		build.ADDQ(operand.U8(wayBytes), w.way)
	})
	end()
}

type wayLoop struct {
	fewKernels
	sign, inf                   reg.VecVirtual
	out, memory, way, floorsEnd reg.Register
}

func (w *wayLoop) table(index int) operand.Mem {
	address := build.GP64()
	build.MOVLQSX(at(w.way).Offset(4*index), address)
	build.LEAQ(operand.Mem{Base: w.memory, Index: address, Scale: 8}, address)
	return at(address)
}

func (w *wayLoop) labels(place int) reg.Register {
	n := build.GP64()
	build.MOVWQZX(at(w.way).Offset(wayLabels), n)
	build.SHRQ(operand.U8(3*place), n)
	build.ANDQ(operand.U8(7), n)
	return n
}

// floor returns the part of floors for the variable at a place.
func (w *wayLoop) floor(place int) operand.Mem {
	n := w.labels(place)
	build.NEGQ(n)
	return operand.Mem{Base: w.floorsEnd, Index: n, Scale: 8}
}

func (w *wayLoop) ifTurned(hop int, turned, straight func()) {
	build.TESTB(operand.U8(1<<hop), at(w.way).Offset(wayTurned))
	w.either(straight, turned)
}

func newBlock() (b block) {
	for i := range b {
		b[i] = build.YMM()
	}
	return b
}

func (b block) load(table operand.Mem) {
	for i, row := range b {
		build.VMOVUPS(table.Offset(i*vectorBytes), row)
	}
}

func (b block) transpose() {
	t := newBlock()
	build.VUNPCKLPD(b[1], b[0], t[0])
	build.VUNPCKHPD(b[1], b[0], t[1])
	build.VUNPCKLPD(b[3], b[2], t[2])
	build.VUNPCKHPD(b[3], b[2], t[3])
	build.VPERM2F128(operand.U8(0x20), t[2], t[0], b[0])
	build.VPERM2F128(operand.U8(0x20), t[3], t[1], b[1])
	build.VPERM2F128(operand.U8(0x31), t[2], t[0], b[2])
	build.VPERM2F128(operand.U8(0x31), t[3], t[1], b[3])
}

// keepRows raises the rows that the variable at a place lacks.
func (w *wayLoop) keepRows(b block, place int) {
	floor := w.floor(place)
	for i := 2; i < few; i++ {
		t := build.YMM()
		w.broadcast(floor.Offset(8*i), t)
		w.max(t, b[i], b[i])
	}
}

// combine sets best to the least of b[k] + the entry at in + k·step.
func (w *wayLoop) combine(best reg.VecVirtual, b block, in operand.Mem, step int) {
	for k, row := range b {
		sum := best
		if k > 0 {
			sum = build.YMM()
		}
		w.broadcast(in.Offset(k*step), sum)
		w.add(row, sum, sum)
		if k > 0 {
			w.min(sum, best, best)
		}
	}
}

func (k fewKernels) pullPairs() {
	k.eachWay("pullPairs", func(w *wayLoop) {
		// The padding of the row that comes in hides the rows that are not there.
		b, best := newBlock(), build.YMM()
		b.load(w.table(0))
		w.ifTurned(0, func() {}, b.transpose)
		w.combine(best, b, w.table(1), 8)
		w.max(w.floor(1), best, best)
		w.applySign(best, w.sign, w.inf)
		build.VMOVUPS(best, at(w.out))
		build.ADDQ(operand.U8(vectorBytes), w.out)
	})
}

func (k fewKernels) pullCycles() {
	k.eachWay("pullCycles", func(w *wayLoop) {
		reached := newBlock()
		reached.load(w.table(0))
		w.ifTurned(0, func() {
			w.keepRows(reached, 0)
			reached.transpose()
		}, func() { w.keepRows(reached, 1) })
		rows := build.GP64()
		hop := func(index int) {
			table, next := w.table(index), newBlock()
			product := func(rowStep, innerStep int) func() {
				return func() {
					for i, row := range next {
						w.combine(row, reached, table.Offset(i*rowStep), innerStep)
					}
				}
			}
			w.ifTurned(index, product(8, vectorBytes), product(vectorBytes, 8))
			for i := range next {
				build.VMOVUPS(next[i], reached[i])
			}
			build.MOVQ(w.labels(index+1), rows)
		}
		hop(1)
		build.CMPB(at(w.way).Offset(wayHops), operand.U8(3))
		w.either(func() {
			w.keepRows(reached, 2)
			hop(2)
		}, func() {})
		done := w.label()
		for _, row := range reached {
			w.applySign(row, w.sign, w.inf)
			build.VMOVUPS(row, at(w.out))
			build.ADDQ(operand.U8(vectorBytes), w.out)
			build.DECQ(rows)
			build.JZ(operand.LabelRef(done))
		}
		build.Label(done)
	})
}

func (k fewKernels) balancePair() {
	begin("balancePair", "block, own, fromFirst, fromLast *byte, size, count, from, to int, weight, margin float64")
	belief := build.GP64()
	build.LEAQ(build.AllocLocal(few*vectorBytes), belief)
	messages, own, size, count := argument("block"), argument("own"), k.bytes("size"), argument("count")
	fromFirst, fromLast := argument("fromFirst"), load(at(argument("fromLast")))
	k.writeShare(belief, messages, size, count, func(offset reg.Register) reg.VecVirtual {
		x := build.YMM()
		k.broadcast(at(fromFirst), x)
		build.ADDQ(operand.U8(8), fromFirst)
		k.add(indexed(own, offset), x, x)
		k.add(fromLast, x, x)
		return x
	})
	held := clone(count)
	build.IMULQ(size, held)
	build.ADDQ(messages, held)
	k.writeSettle(held, own, messages, size, count)
	end()
}
