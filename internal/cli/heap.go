package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/mrf"
)

// collectEagerly keeps garbage from doubling the memory of a model that is mostly
// large tables. They hold no pointers, so collecting often costs next to nothing.
func collectEagerly(model *mrf.Model) {
	const large, perPart, manyFactors = 64 << 20, 4096, 1 << 14
	switch field, _ := model.Field(); {
	case os.Getenv("GOGC") != "":
	case field != nil && model.Factors() > manyFactors:
		debug.SetGCPercent(5)
	case field == nil && taut.Memory(model) > max(large, perPart*int64(model.Variables()+model.Factors())):
		debug.SetGCPercent(10)
	}
}

// ballast puts off the first collections, which a short solve never needs. It is never touched.
var ballast []byte //nolint:unused // only its size matters

// prepareHeap asks for huge pages where the heap is about to grow. The block is never touched, so
// it costs no memory, and is then free for reuse.
func prepareHeap(model string, limit int64) {
	const worthwhile, perByte, most = 1 << 17, 24, 1 << 32
	info, err := os.Stat(model)
	if err != nil || info.Size() < worthwhile || runtime.GOOS != "linux" {
		return
	}
	ballast = make([]byte, min(1<<23, limit/16))
	pages.Make[byte](int(min(most, math.MaxInt/4, limit/2, 1<<24+perByte*info.Size())))
	runtime.GC()
}
