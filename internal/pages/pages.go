// Package pages allocates in bulk. First touches of small pages take a quarter of the time of a
// solve that lasts under a second, so it asks the system for huge ones.
package pages

import "unsafe"

// Make returns zeros that lie in huge pages, where the system has those.
func Make[T int16 | int32 | byte](count int) []T {
	block := make([]T, count)
	advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(block))), count*int(unsafe.Sizeof(T(0)))))
	return block
}
