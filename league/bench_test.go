package league_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/league"
)

// BenchmarkKernel plays matches of mixed bots, on one core.
func BenchmarkKernel(b *testing.B) {
	for _, g := range league.Games() {
		b.Run(g.Name, func(b *testing.B) {
			const batch = 1000
			for seed := uint64(0); b.Loop(); seed++ {
				_, err := league.Simulate(g, batch, seed)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.N*batch)/b.Elapsed().Seconds(), "matches/s")
		})
	}
}

// BenchmarkMatchesAtOnce plays 200 rated matches together over HTTP, with a client in every seat, and then 20 one at a time.
func BenchmarkMatchesAtOnce(b *testing.B) {
	const together, alone = 200, 20
	for b.Loop() {
		h := newHall(b, league.Options{})
		seat := func(i int) []agent {
			g := league.Games()[i%2]
			return h.table(g.Name, len(g.Seats), fmt.Sprint("table-", i, "-"))
		}
		var agents []agent
		for i := range together {
			agents = append(agents, seat(i)...)
		}
		require.Equal(b, together, get[league.Matches](h, "/matches").Playing)
		began := time.Now()
		summaries := h.playOut(liar, agents...)
		crowded := time.Since(began)
		for i, summary := range summaries {
			played := len(get[league.Spectacle](h, "/matches/"+summary.ID).History)
			for _, p := range summary.Places {
				if p.Agent == agents[i].name {
					require.Equal(b, []int{played, 0}, []int{p.Betrayals, p.Timeouts}, "each pledge and each decision is in the replay")
				}
			}
		}
		verified, err := h.rebuild()
		require.NoError(b, err)

		var single time.Duration
		for i := range alone {
			table, began := seat(together+i), time.Now()
			h.playOut(liar, table...)
			single += time.Since(began)
		}
		b.ReportMetric(float64(together-verified), "lost")
		b.ReportMetric(crowded.Seconds(), "s-for-all")
		b.ReportMetric((crowded.Seconds()/together)/(single.Seconds()/alone), "per-match/alone")
	}
}
