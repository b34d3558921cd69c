package main

import "testing"

func TestCollectorWaitsForTheFloorAndThenKeepsThePeakLow(t *testing.T) {
	for live, want := range map[uint64]int{0: 1900, heapFloor / 4: 300, heapFloor / 2: 100, heapFloor: 60, 8 << 30: 60} {
		if got := gcPercent(live); got != want {
			t.Errorf("gcPercent(%d) = %d, want %d", live, got, want)
		}
	}
}
