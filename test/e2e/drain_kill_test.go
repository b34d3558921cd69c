package e2e_test

import (
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

// TestDrainSurvivesSIGKILL kills a drain at one of its writes, before or after the server takes it, then resumes or undoes it.
func TestDrainSurvivesSIGKILL(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	random := rand.New(rand.NewPCG(7, 7))
	// Two cordons, four changes of taint, two detaches, eight evictions and the clean-up of two sources.
	const writes = 18
	for i := range 20 {
		at, after, undo := int32(1+(i*7)%writes), random.IntN(2) == 0, random.IntN(2) == 0
		t.Run("", func(t *testing.T) {
			t.Logf("killed at write %d (after it: %v), then undo: %v", at, after, undo)
			s := newStage(t, l, 2)
			s.apps(2, 2)
			s.open(2)
			s.nodes("other", 1)
			s.killAt(at, after)
			// Another test waits a dead lease out.
			if err := l.Client.CoordinationV1().Leases("kube-system").Delete(t.Context(), leaseName, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
				s.must(nil, err)
			}
			// A resume can take two minutes: a kill inside an eviction can spend a PDB's budget for that long.
			if undo {
				expect(t, l.Run(drainArgs("--undo")...), 0)
				s.wantMarks()
				s.wantPods(8)
			} else {
				expect(t, l.Run(drainArgs()...), 0)
				s.wantDrained(8)
			}
		})
	}
}

func (s *stage) killAt(write int32, after bool) {
	proxy := s.Proxy(s.t)
	cmd := proxy.Command(drainArgs()...)
	started := make(chan struct{})
	var count atomic.Int32
	proxy.Intercept(func(lab.Request) bool { return true }, func(r lab.Request) int {
		<-started
		// To let the write land, the kill comes with the next request of any kind.
		if n := count.Load(); n >= write && after || lab.Writes(r) && r.Resource != "leases" && count.Add(1) >= write && !after {
			_ = cmd.Process.Kill()
			return http.StatusServiceUnavailable
		}
		return 0
	})
	s.must(nil, cmd.Start())
	close(started)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != -1 {
		s.t.Fatalf("the drain ended with %s after %d writes, before it could be killed", cmd.ProcessState, count.Load())
	}
}
