//go:build debug

package dual

const debug = true
