package host

// When Go collects garbage.

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// KeepHeadroom lets the heap grow by 16 MiB more between collections than GOGC would. Go would otherwise
// collect a small heap after every few requests, and a higher GOGC would multiply a large heap too.
// A process calls it once.
func KeepHeadroom() {
	const headroom, smallestHeap = 16 << 20, 4 << 20 // Go takes any heap to be that large
	usual := debug.SetGCPercent(-1)
	if usual < 0 {
		return
	}
	var adjust func(live uint64)
	adjust = func(live uint64) {
		debug.SetGCPercent(usual + int(100*headroom/max(live, smallestHeap)))
		// This runs after the next collection.
		runtime.AddCleanup(new(*int), func(metric string) { adjust(heapBytes(metric)) }, "/gc/heap/live:bytes")
	}
	adjust(0)
}

func heapBytes(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// CollectCopies collects the garbage if a decoded copy of the snapshot is much of the heap. Call
// it when one has died, since Go would by itself let several pile up.
func CollectCopies(snapshot []byte) {
	const growth, large = 16, 16 << 20 // decoded to encoded size; a heap that is worth a collection
	if decoded := growth * uint64(len(snapshot)); decoded > large && 4*decoded > heapBytes("/memory/classes/heap/objects:bytes") {
		runtime.GC()
	}
}
