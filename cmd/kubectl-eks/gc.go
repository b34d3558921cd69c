package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// A large cluster's snapshot outgrows this anyway, so earlier collections only cost time. A small one pays in memory.
	heapFloor = 80 << 20
	// The default of 100 would double the peak on a large cluster.
	leastGCPercent = 60
	// The runtime sizes the first cycle as if this much were live.
	firstHeap = 4 << 20
)

// paceCollector sets the next cycle's size now, and again after each cycle.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(live uint64) int {
	return max(int(100*heapFloor/max(live, firstHeap))-100, leastGCPercent)
}
