// Command gen writes the AVX2 kernels. It is a module of its own so that users
// of taut do not depend on the assembler. Run it through go generate.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func main() {
	build.ConstraintExpr("!purego")
	e := &element{
		bits: "64", size: 8, inf: build.ConstData("inf64", operand.U64(math.Float64bits(math.Inf(1)))),
		add: build.VADDPD, sub: build.VSUBPD, mul: build.VMULPD, min: build.VMINPD, max: build.VMAXPD,
		compare: build.VCMPPD, broadcast: build.VBROADCASTSD, minOne: build.VMINSD, moveOne: build.VMOVSD,
	}
	e.product()
	e.rowMinima()
	e.negate()
	e.spread()
	e.project()
	e.share()
	e.settle()
	e.extrapolate()
	writeFew(e)
	writeSoft(e)
	writeFields()
	build.Generate()
}
