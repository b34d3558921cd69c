package dump

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
)

// objectsPerFile bounds the memory that writing takes: tar needs a file's size before its content.
const objectsPerFile = 2000

// Write saves a snapshot as a .tar.gz that Load reads.
func Write(w io.Writer, snap *cluster.Snapshot) error {
	zipped := gzip.NewWriter(w)
	a := &archive{tar: tar.NewWriter(zipped), time: snap.TakenAt, objects: map[cluster.Source]int{}}
	a.addKubernetes(snap)
	a.addAWS(snap)
	m := manifest{
		APIVersion: cluster.APIVersion, Kind: manifestKind, FormatVersion: FormatVersion,
		CapturedAt: snap.TakenAt, Cluster: snap.Origin, Sources: map[cluster.Source]sourceRecord{},
		UserData: snap.UserData.All(), DeletedPrincipals: snap.AWS.Deleted.All(),
	}
	for _, src := range cluster.AllSources() {
		m.Sources[src] = sourceRecord{Status: snap.Status(src), Objects: a.objects[src]}
	}
	a.add("manifest.json", m)
	if a.err != nil {
		return a.err
	}
	if err := a.tar.Close(); err != nil {
		return err
	}
	return zipped.Close()
}

// archive keeps its first error and ignores what follows.
type archive struct {
	tar     *tar.Writer
	time    time.Time
	objects map[cluster.Source]int
	err     error
}

type objectList struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Items      []cluster.Object `json:"items"`
}

func (a *archive) addKubernetes(snap *cluster.Snapshot) {
	if version := snap.Kube.Version; version != "" {
		a.objects[cluster.ServerVersion]++
		a.add("kubernetes/version.json", map[string]any{"serverVersion": map[string]string{"gitVersion": version}})
	}
	if caller := snap.Kube.Caller; caller != nil {
		a.objects[cluster.KubeCaller]++
		a.add("kubernetes/whoami.json", authenticationv1.SelfSubjectReview{
			TypeMeta: metav1.TypeMeta{APIVersion: "authentication.k8s.io/v1", Kind: "SelfSubjectReview"},
			Status:   authenticationv1.SelfSubjectReviewStatus{UserInfo: *caller},
		})
	}
	for _, kind := range snap.Kinds() {
		for items := range slices.Chunk(kind.Items(), objectsPerFile) {
			a.add(partName("kubernetes", string(kind.Source), a.objects[kind.Source]),
				objectList{APIVersion: kind.GVK.GroupVersion().String(), Kind: kind.GVK.Kind + "List", Items: items})
			a.objects[kind.Source] += len(items)
		}
	}
}

func (a *archive) addAWS(snap *cluster.Snapshot) {
	for _, r := range replies() {
		if r.stored == nil {
			continue
		}
		name, written := string(r.sources[0]), 0
		if r.sources[0] == cluster.Principals {
			name = "iam-" + strings.ToLower(r.key) + "s"
		}
		for items := range slices.Chunk(r.stored(&snap.AWS), objectsPerFile) {
			a.add(partName("aws", name, written), r.documents(items)...)
			written += len(items)
		}
		for _, src := range r.sources {
			a.objects[src] += written
		}
	}
}

func partName(folder, name string, written int) string {
	if written > 0 {
		name = fmt.Sprintf("%s-%d", name, written/objectsPerFile+1)
	}
	return folder + "/" + name + ".json"
}

func (a *archive) add(name string, documents ...any) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	if !strings.HasPrefix(name, "kubernetes/") {
		encoder.SetIndent("", "  ")
	}
	for _, doc := range documents {
		if a.err == nil {
			a.err = encoder.Encode(doc)
		}
	}
	if a.err == nil {
		a.err = a.tar.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(text.Len()), ModTime: a.time})
	}
	if a.err == nil {
		_, a.err = a.tar.Write(text.Bytes())
	}
}
