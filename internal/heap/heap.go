// Package heap tunes the garbage collector for work that keeps little and makes much garbage.
package heap

import "runtime"

const slack = 128 << 20

// Widen lets 128 MiB more garbage gather between collections, until the function that it returns is called.
//
// It holds that much memory, which is never touched and so never resident. A higher GOGC would multiply a large heap, and this only adds to it.
func Widen() (narrow func()) {
	ballast := make([]byte, slack)
	return func() { runtime.KeepAlive(ballast) }
}
