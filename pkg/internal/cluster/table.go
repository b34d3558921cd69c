package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Table holds objects by name and lists them in a stable order. The zero value
// is ready for use, from several goroutines.
type Table[T any] struct {
	mu     sync.Mutex
	items  map[tableKey]*T
	sorted []*T
}

type tableKey struct{ scope, name string }

// Put adds an object or replaces its namesake. The scope is a namespace or empty.
func (t *Table[T]) Put(scope, name string, item *T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items == nil {
		t.items = map[tableKey]*T{}
	}
	t.items[tableKey{scope, name}] = item
	t.sorted = nil
}

// Get gives the object of that name outside any namespace, or nil.
func (t *Table[T]) Get(name string) *T { return t.In("", name) }

// In gives the object of that name in a namespace, or nil.
func (t *Table[T]) In(scope, name string) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.items[tableKey{scope, name}]
}

// Len counts the objects.
func (t *Table[T]) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.items)
}

// All lists the objects by namespace and name. The slice is shared: do not change it.
func (t *Table[T]) All() []*T {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sorted == nil && len(t.items) > 0 {
		keys := slices.SortedFunc(maps.Keys(t.items), func(a, b tableKey) int {
			if a.scope != b.scope {
				return cmp.Compare(a.scope, b.scope)
			}
			return cmp.Compare(a.name, b.name)
		})
		t.sorted = make([]*T, len(keys))
		for i, key := range keys {
			t.sorted[i] = t.items[key]
		}
	}
	return t.sorted
}

// Delete drops an object.
func (t *Table[T]) Delete(scope, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.items, tableKey{scope, name})
	t.sorted = nil
}
