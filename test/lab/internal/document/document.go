// Package document splits the files of a scenario into JSON documents.
package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// Split returns each document of YAML or JSON texts, as JSON.
func Split(texts ...string) ([]string, error) {
	var docs []string
	for _, text := range texts {
		decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
		for n := 1; ; n++ {
			var doc json.RawMessage
			err := decoder.Decode(&doc)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return nil, fmt.Errorf("document %d: %w", n, err)
			}
			if len(doc) > 0 && string(doc) != "null" {
				docs = append(docs, string(doc))
			}
		}
	}
	return docs, nil
}

// Read returns the documents of every YAML and JSON file, in the order of their paths.
func Read(files fs.FS) ([]string, error) {
	var docs []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		more, err := Split(string(text))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		docs = append(docs, more...)
		return nil
	})
	return docs, err
}
