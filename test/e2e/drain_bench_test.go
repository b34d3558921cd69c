package e2e_test

import (
	"testing"
	"time"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

// BenchmarkDrain moves 72 pods of 32 apps from 6 nodes to 6, each Ready 2 s after it is bound, with each tool's defaults.
func BenchmarkDrain(b *testing.B) {
	l := lab.Start(b, lab.Options{ReadyAfter: 2 * time.Second})
	lab.Binary(b)
	for _, stop := range []time.Duration{0, time.Second} {
		l.Kubelet.SetStopAfter(stop)
		b.Run("pods-stop-in-"+stop.String(), func(b *testing.B) { compareDrains(b, l) })
	}
}

func compareDrains(b *testing.B, l *lab.Lab) {
	for _, tool := range []struct {
		name string
		args []string
	}{
		{"kubectl-drain", []string{"drain", "-l", "set=old", "--ignore-daemonsets"}},
		{"drain-to", append([]string{"eks"}, drainArgs()...)},
	} {
		b.Run(tool.name, func(b *testing.B) {
			var took time.Duration
			outages := 0
			for range b.N {
				s := newStage(b, l, 6)
				s.apps(12, 20)
				s.open(6)
				start := time.Now()
				expect(b, l.Kubectl(tool.args...), 0)
				took, outages = took+time.Since(start), outages+len(s.seen.Outages())
				s.clear()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took.Seconds()/float64(b.N), "s/drain")
			b.ReportMetric(float64(outages)/float64(b.N), "apps-down")
		})
	}
}
