package host

import (
	"runtime"
	"runtime/debug"
)

// Ballast keeps Go from collecting a small heap after every few requests, for as long as the
// caller keeps its result alive. A process calls it once.
//
// The ballast is a block that takes no memory, since it is never touched, but counts as live heap.
// A higher GOGC would multiply a large heap too. But to allocate the block starts a collection,
// which a short run can do without, so a higher GOGC stands in for it until the first.
func Ballast() *[]byte {
	const size, standIn = 16 << 20, 500
	block, percent := new([]byte), debug.SetGCPercent(standIn)
	if percent < 0 || percent > standIn {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*int), func(percent int) {
		debug.SetGCPercent(percent)
		*block = make([]byte, size)
	}, percent)
	return block
}
