// Package pages asks the system for huge pages. First touches of small ones take a quarter of
// the time of a solve that lasts under a second.
package pages

import "unsafe"

// Make returns zeros that lie in huge pages, where the system has those.
func Make[T int16 | int32 | byte](count int) []T {
	block := make([]T, count)
	advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(block))), count*int(unsafe.Sizeof(T(0)))))
	return block
}
