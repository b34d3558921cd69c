package dump_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// FuzzLoad holds that any input is either refused by name, or gives a snapshot that can be saved and read back.
func FuzzLoad(f *testing.F) {
	for _, text := range variants(f) {
		f.Add(text)
	}
	for _, c := range wrongInputs(f) {
		f.Add(c.text)
	}
	f.Add(aliasBomb(2))
	f.Add("base: &b {name: prod}\ncluster:\n  <<: *b\n")
	f.Add(`{"kind": "SnapshotManifest", "formatVersion": 1, "sources": {"pods": {"state": "denied"}}, "userData": [null], "deletedPrincipals": ["role/a"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		snap, err := loadReader(strings.NewReader(text))
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "standard input") {
				t.Fatalf("the error does not name the input: %s", message)
			}
			return
		}
		if diff := cmp.Diff(content(t, snap), content(t, load(t, written(t, snap)))); diff != "" {
			t.Error(diff)
		}
	})
}
