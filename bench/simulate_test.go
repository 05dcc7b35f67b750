package bench_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkSimulate compares a season's time in `arena simulate` with that in `arena run`, and requires the same standings of both.
func BenchmarkSimulate(b *testing.B) {
	const played, simulated = 3, 30
	type standings struct {
		Winners []string
		Houses  []map[string]any
	}
	arena := buildArena(b)
	var run, simulate time.Duration
	for b.Loop() {
		var study struct{ Seasons []standings }
		all := arena.run(b, "simulate", "--seeds", fmt.Sprint(simulated), "--json")
		require.NoError(b, json.Unmarshal(all.output, &study))
		simulate += all.elapsed / simulated
		for i := range played {
			var season standings
			one := arena.run(b, "run", "--dir", b.TempDir(), "--seed", fmt.Sprint(i+1), "--json", "--quiet")
			require.NoError(b, json.Unmarshal(one.output, &season))
			require.Equal(b, season, study.Seasons[i])
			run += one.elapsed / played
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(run.Seconds()/float64(b.N), "run-s")
	b.ReportMetric(simulate.Seconds()/float64(b.N), "simulate-s")
	b.ReportMetric(float64(run)/float64(simulate), "ratio")
}
