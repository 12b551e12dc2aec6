package cli

import (
	"math"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// ballast is never touched either. It puts off the first collections, which a short solve never needs.
var ballast []byte //nolint:unused // only its size matters

// prepareHeap asks for huge pages where the heap is about to grow. First touches
// of small pages take a quarter of the time of a solve that lasts under a second.
// The block is never touched, so it costs no memory, and is then free for reuse.
func prepareHeap(model string, limit int64) {
	const worthwhile, perByte, most = 1 << 17, 24, 1 << 32
	info, err := os.Stat(model)
	if err != nil || info.Size() < worthwhile {
		return
	}
	ballast = make([]byte, min(1<<23, limit/16))
	block := make([]byte, min(most, math.MaxInt/4, limit/2, 1<<24+perByte*info.Size()))
	if unix.Madvise(block, unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
