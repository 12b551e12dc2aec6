package pages

import "golang.org/x/sys/unix"

func advise(block []byte) {
	if len(block) >= 2<<20 {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // small pages do too
	}
}
