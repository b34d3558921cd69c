package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

const templatePath = "krew/eks.yaml.tmpl"

// writeManifest leaves the old manifest alone unless every archive is there and matches its checksum.
func (r *release) writeManifest(path string) error {
	if err := r.readChecksums(); err != nil {
		return fmt.Errorf("%w: run `make dist` with the same VERSION and PLATFORMS first", err)
	}
	manifest, err := template.ParseFiles(templatePath)
	if err != nil {
		return err
	}
	r.URL = strings.TrimSuffix(r.URL, "/")
	var out bytes.Buffer
	if err := manifest.Execute(&out, r); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}

func (r *release) readChecksums() error {
	listed, err := os.ReadFile(filepath.Join(r.dist, checksumsName))
	if err != nil {
		return err
	}
	lines := strings.Split(string(listed), "\n")
	for i := range r.Archives {
		a := &r.Archives[i]
		data, err := os.ReadFile(filepath.Join(r.dist, a.Name))
		if err != nil {
			return err
		}
		// An archive that is not listed is left over from another build.
		if a.SHA256 = checksum(data); !slices.Contains(lines, a.SHA256+"  "+a.Name) {
			return fmt.Errorf("%s does not match %s", a.Name, checksumsName)
		}
	}
	return nil
}
