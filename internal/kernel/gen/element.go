package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

// Predicates of VCMPPD and VCMPPS.
const (
	equal    = operand.U8(0)
	notEqual = operand.U8(4)
	greater  = operand.U8(14)
)

// element holds the instructions for one type of entry. Operands are in
// Go's order: sub(a, b, c) sets c = b − a.
type element struct {
	bits string
	size uint8
	inf  operand.Mem

	add, sub, mul, min, max, compare, broadcast, minOne, moveOne func(...operand.Op)

	labels int
}

func begin(name, parameters string) {
	build.TEXT(name, build.NOSPLIT, "func("+parameters+")")
	build.Pragma("noescape")
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func (e *element) label() string {
	e.labels++
	return fmt.Sprintf("at%d", e.labels)
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// bytes loads an argument that counts entries, as a count of bytes.
func (e *element) bytes(name string) reg.Register {
	r := argument(name)
	build.SHLQ(operand.U8(3), r)
	return r
}

// splat loads an argument into every lane.
func (e *element) splat(name string) reg.VecVirtual {
	resolved, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	y := build.YMM()
	e.broadcast(resolved.Addr, y)
	return y
}

// signBits loads the sign argument into every lane.
func (e *element) signBits() reg.VecVirtual {
	y := build.YMM()
	build.VMOVQ(argument("sign"), y.AsX())
	e.broadcast(y.AsX(), y)
	return y
}

func (e *element) infinity() reg.VecVirtual {
	y := build.YMM()
	e.broadcast(e.inf, y)
	return y
}

func zero() reg.VecVirtual {
	y := build.YMM()
	build.VXORPS(y, y, y)
	return y
}

func load(from operand.Op) reg.VecVirtual {
	y := build.YMM()
	build.VMOVUPS(from, y)
	return y
}

func clone(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func indexed(base, offset reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: offset, Scale: 1}
}

// countDown runs body count times, at least once, and uses count up.
func (e *element) countDown(count reg.Register, body func()) {
	top := e.label()
	build.Label(top)
	body()
	build.DECQ(count)
	build.JNZ(operand.LabelRef(top))
}

// repeat runs body count times, which may be 0, and keeps count.
func (e *element) repeat(count reg.Register, body func()) {
	done, left := e.label(), clone(count)
	build.TESTQ(left, left)
	build.JZ(operand.LabelRef(done))
	e.countDown(left, body)
	build.Label(done)
}

// eachVector runs body with the byte offset of each vector in a row.
func (e *element) eachVector(width reg.Register, body func(offset reg.Register)) {
	top, offset := e.label(), build.GP64()
	build.XORQ(offset, offset)
	build.Label(top)
	body(offset)
	build.ADDQ(operand.U8(vectorBytes), offset)
	build.CMPQ(offset, width)
	build.JLT(operand.LabelRef(top))
}

// either runs the first body if the preceding comparison found equality, else
// the second.
func (e *element) either(ifEqual, otherwise func()) {
	other, done := e.label(), e.label()
	build.JNE(operand.LabelRef(other))
	ifEqual()
	build.JMP(operand.LabelRef(done))
	build.Label(other)
	otherwise()
	build.Label(done)
}

// reduce sets every lane of y to the least of them.
func (e *element) reduce(y reg.VecVirtual) {
	t := build.YMM()
	build.VPERM2F128(operand.U8(1), y, y, t)
	e.min(t, y, y)
	build.VPERMILPS(operand.U8(0b01_00_11_10), y, t)
	e.min(t, y, y)
}

// applySign flips the given sign bits in the finite lanes of y.
func (e *element) applySign(y, sign, inf reg.VecVirtual) {
	t := build.YMM()
	e.compare(notEqual, inf, y, t)
	build.VANDPS(sign, t, t)
	build.VXORPS(t, y, y)
}

// alive turns the lanes of y that are NaN or −Inf into +Inf.
func (e *element) alive(y, inf, minusInf reg.VecVirtual) {
	t := build.YMM()
	e.compare(greater, minusInf, y, t)
	build.VBLENDVPS(t, y, inf, y)
}

func (e *element) negated(y reg.VecVirtual) reg.VecVirtual {
	t := zero()
	e.sub(y, t, t)
	return t
}
