package league_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/league"
)

func TestRatingsStartAfreshInASeasonAndTheRestCarriesOver(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	agents := h.table(block, 5, "seat-")
	seen := agents[0].see().Match
	victim := seen.Peers[0].Agent
	summary := h.playOut(liar, agents...)[0]

	leaders := get[league.Leaderboard](h, "/leaderboard?game="+block).Leaders
	require.Len(t, leaders, 5)
	for _, p := range summary.Places {
		if p.Agent == leaders[0].Agent {
			require.Equal(t, 1, p.Rank)
		}
	}
	requeue := func() *league.Seated {
		for _, a := range agents {
			a.do("/queue", league.Entry{Game: block})
		}
		return agents[0].see().Match
	}
	again := requeue()
	require.Equal(t, summary.ID, again.Memory[0].Match)
	require.Equal(t, map[string]int{victim: 4}, again.Memory[0].Betrayed)

	season, err := league.NewSeason(t.Context(), h.dir)
	require.NoError(t, err)
	require.Equal(t, 2, season)
	h.playOut(liar, agents...)
	require.Empty(t, get[league.Leaderboard](h, "/leaderboard?game="+block).Leaders)
	require.Equal(t, 2, get[league.Leaderboard](h, "/leaderboard?season=1&game="+block).Leaders[0].Matches)
	next := requeue()
	require.Empty(t, next.Memory)
	for _, peer := range next.Peers {
		require.Equal(t, []int{8, 2}, []int{peer.Reputation.Betrayals, peer.HeadToHead.Matches})
	}
}

func TestSealedTalkStaysOutOfEveryRecord(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{Sealed: true})
	id := h.playOut(liar, h.table(block, 5, "seat-")...)[0].ID
	for _, path := range append(h.publicRoutes(id, "seat-0"), "/league/replays/"+id) {
		require.NotContains(t, h.page(path), "trust me", path)
	}
	require.Zero(t, get[league.Profile](h, "/agents/seat-0").Reputation.Betrayals)
}

func TestTheRecordsAreRebuiltFromTheReplaysAlone(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	agents := append(h.table(block, 5, "seat-"), h.table("", 6, "minister-")...)
	id := h.playOut(liar, agents...)[0].ID
	h.playOut(liar, agents[0].practise("", ""))
	records := func() (pages []string) {
		for _, path := range h.publicRoutes(id, "seat-0") {
			pages = append(pages, h.page(path))
		}
		return pages
	}
	before := records()
	db, err := sql.Open("sqlite", filepath.Join(h.dir, league.File))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE ratings SET ordinal = 99; DELETE FROM rivalries; DELETE FROM summaries; UPDATE reputations SET kept = 7`)
	require.NoError(t, err)
	require.NotEqual(t, before, records())

	count, err := h.rebuild()
	require.NoError(t, err)
	require.Equal(t, 3, count)
	require.Equal(t, before, records())

	_, err = db.ExecContext(t.Context(), `UPDATE replays SET file = CAST(replace(file, 'trust', 'doubt') AS BLOB) WHERE number = 3`)
	require.NoError(t, err)
	_, err = h.rebuild()
	require.ErrorContains(t, err, "signature does not hold")
	require.Equal(t, before, records())
}
