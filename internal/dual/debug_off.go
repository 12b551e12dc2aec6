//go:build !debug

package dual

const debug = false
