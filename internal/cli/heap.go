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
var ballast []byte

// prepareHeap asks for huge pages where the heap is about to grow. The blocks are then free for reuse.
// They cost no memory, unless one overlaps a page that has been in use: Go then clears all of it.
// So they are small, and only a process's first model has them.
func prepareHeap(model string, limit int64) {
	const worthwhile, perByte, most, blockBytes = 1 << 17, 24, 1 << 32, 1 << 23
	info, err := os.Stat(model)
	if err != nil || info.Size() < worthwhile || runtime.GOOS != "linux" || ballast != nil {
		return
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	ballast = make([]byte, min(1<<23, limit/16))
	for left := min(most, math.MaxInt/4, limit/2, 1<<24+perByte*info.Size()); left > 0; left -= blockBytes {
		pages.Make[byte](int(min(left, blockBytes)))
	}
	runtime.GC()
}
