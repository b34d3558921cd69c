package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Table holds objects by name and lists them in a stable order. The zero value
// is ready for use, from several goroutines.
//
// It is generic over the pointer so that all tables share one compiled body.
// Otherwise every package that imports this one compiles seventy copies.
type Table[T any] = table[*T]

type table[P any] struct {
	mu     sync.Mutex
	items  map[tableKey]any
	sorted []P
}

type tableKey struct{ scope, name string }

// Put adds an object or replaces its namesake. The scope is a namespace or empty.
func (t *table[P]) Put(scope, name string, item P) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items == nil {
		t.items = map[tableKey]any{}
	}
	t.items[tableKey{scope, name}] = item
	t.sorted = nil
}

// Get gives the object of that name outside any namespace, or nil.
func (t *table[P]) Get(name string) P { return t.In("", name) }

// In gives the object of that name in a namespace, or nil.
func (t *table[P]) In(scope, name string) P {
	t.mu.Lock()
	defer t.mu.Unlock()
	item, _ := t.items[tableKey{scope, name}].(P)
	return item
}

// Len counts the objects.
func (t *table[P]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.items)
}

// All lists the objects by namespace and name. The slice is shared: do not change it.
func (t *table[P]) All() []P {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sorted == nil && len(t.items) > 0 {
		t.sorted = make([]P, len(t.items))
		for i, key := range sortedKeys(t.items) {
			t.sorted[i] = t.items[key].(P)
		}
	}
	return t.sorted
}

func sortedKeys(items map[tableKey]any) []tableKey {
	return slices.SortedFunc(maps.Keys(items), func(a, b tableKey) int {
		if a.scope != b.scope {
			return cmp.Compare(a.scope, b.scope)
		}
		return cmp.Compare(a.name, b.name)
	})
}

// Delete drops an object.
func (t *table[P]) Delete(scope, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.items, tableKey{scope, name})
	t.sorted = nil
}
