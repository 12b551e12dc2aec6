//go:build !linux

package cli

func prepareHeap(string, int64) {}
