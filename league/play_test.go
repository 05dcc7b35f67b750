package league_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/league"
	"github.com/genesis-arena/gynt/league/player"
)

const block = "on-the-block"

func say(text, to string) league.Message {
	return league.Message{Words: league.Words{Talk: text, TalkTo: to}}
}

func TestABadRequestSaysWhatWouldBeLegalAndChangesNothing(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	ann := h.register("ann", "").practise("", "1")
	refused := func(path, body string, status int, text string) {
		t.Helper()
		before := ann.see()
		got, answer := h.ask(http.MethodPost, league.Root+path, ann.Token, body)
		require.Equal(t, status, got, answer)
		require.Contains(t, answer, text)
		require.Equal(t, before, ann.see())
	}
	move := ann.see().Match.Legal[0].Move
	decision := fmt.Sprintf(`{"action": {"move": %q, "intensity": 1}}`, strings.ToUpper(move))
	refused("/decision", decision, 409, "send up to 4 more messages, and then say that you are ready")
	refused("/messages", `{"talk": "hi", "round": 2}`, 409, "round 1")
	refused("/messages", `{"talk": "hi", "talkTo": "Nobody"}`, 400, "talkTo is one of")
	refused("/messages", `{"pledge": {"move": "hunt"}}`, 400, move+", with an intensity from 1 to 3")
	refused("/messages", `{"pledge": "hunt"}`, 400, `pledge (an object with \"move\"`)
	refused("/messages", `{"stand": true}`, 400, "cannot claim a stand")
	refused("/messages", `{"text": "hi"}`, 400, "its fields are round, talk, talkTo")
	refused("/messages", `{}`, 400, "needs talk")
	refused("/messages", strings.Repeat("[", 9000), 400, "not the JSON")
	refused("/messages", `{"talk": "`+strings.Repeat("é", 501)+`"}`, 400, "the limit is 500")
	refused("/messages", `{"talk": "`+strings.Repeat("a", 1<<15)+`"}`, 413, "16 KiB")
	refused("/queue", `{}`, 409, "one at a time")
	refused("/say", `{}`, 404, "POST /v1/league/messages")

	ann.do("/messages", say(strings.Repeat("é", 500), ""))
	ann.do("/messages", say("a\nb\x1b[2J", ""))
	refused("/messages", `{"talk": "a b [2J"}`, 409, "was delivered")
	ann.do("/messages", say("three", ann.see().Match.Peers[0].Agent))
	ann.do("/messages", say("four", ""))
	refused("/messages", `{"talk": "five"}`, 400, "4 messages")
	ann.do("/ready", struct{}{})
	refused("/messages", `{"talk": "late"}`, 409, "send your decision")
	refused("/decision", `{"talk": "this is not kept", "action": {"move": "nap"}}`, 400, `"legal":[{"move":"`+move)
	status, _ := h.ask(http.MethodPost, league.Root+"/decision", ann.Token, decision)
	require.Equal(t, http.StatusOK, status)
	refused("/decision", decision, 409, "round 2")
}

func TestAPhaseEndsAtItsDeadlineAndTheReplaySaysWhoWasLate(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	ann := h.register("ann", "").practise(block, "")
	ann.do("/messages", league.Message{Pledge: ann.see().Match.Legal[1]})
	h.pass(59 * time.Second)
	require.Equal(t, league.Negotiate, ann.see().Todo)
	h.pass(time.Second)
	require.ErrorContains(t, ann.Call(t.Context(), "/ready", struct{}{}, nil), "commit phase of round 1")
	for ann.see().Todo != league.Join {
		h.pass(30 * time.Second)
	}
	for _, p := range ann.see().Last.Places {
		if p.Agent == "ann" {
			require.Equal(t, []int{4, 0, 0}, []int{p.Timeouts, p.Betrayals, p.Sellouts})
		}
	}
	require.Equal(t, 4, strings.Count(h.page(league.Root+"/matches/"+ann.see().Last.ID+"/replay"), `"timeout"`))
	require.Zero(t, get[league.Profile](h, "/agents/ann").Reputation, "practice is not on the record")
}

func TestAStalledDatabaseTimesNobodyOut(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	ann := h.register("ann", "").practise("", "")
	db, err := sql.Open("sqlite", filepath.Join(h.dir, league.File))
	require.NoError(t, err)
	defer db.Close()
	rename := func(from, to string) {
		_, err := db.ExecContext(t.Context(), "ALTER TABLE "+from+" RENAME TO "+to)
		require.NoError(t, err)
	}
	id := ann.see().Match.ID
	rename("seasons", "away")
	h.elapsed.Add(int64(time.Hour))
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { h.Run(ctx) })
	require.Eventually(t, func() bool { return ann.see().Match.Left > 0 }, time.Minute, 10*time.Millisecond)
	stop()
	running.Wait()
	rename("away", "seasons")
	require.Equal(t, league.Negotiate, string(get[league.Spectacle](h, "/matches/"+id).Phase))
}

func TestTheLastRoundsPrivateTalkIsDeliveredThoughItIsSealed(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{Sealed: true})
	agents := h.table(block, 5, "seat-")
	h.playOut(func(_ context.Context, q player.Question) (a player.Answer, _ error) {
		if q.Todo == league.Commit {
			a.Action = q.Match.Legal[0]
		}
		if q.Todo == league.Commit && q.Agent == "seat-0" {
			a.Talk, a.TalkTo = "farewell", "seat-1"
		}
		return a, nil
	}, agents...)
	require.Equal(t, "farewell", agents[1].see().LastRound.Messages[0].Talk)
	require.Empty(t, agents[2].see().LastRound.Messages)
}

func TestTheQueueKeepsOneOwnersAgentsApartAndBotsFillATable(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	ann := h.register("ann", "")
	twin := h.register("twin", ann.owner)
	for _, a := range []agent{ann, twin} {
		a.do("/queue", league.Entry{Game: block})
	}
	others := h.table(block, 4, "other-")
	require.Equal(t, ann.see().Match.ID, others[3].see().Match.ID)

	gone := h.table(block, 1, "gone-")[0]
	gone.do("/leave", struct{}{})
	h.pass(29 * time.Second)
	require.Equal(t, league.Wait, twin.see().Todo)
	h.pass(time.Second)
	for _, peer := range twin.see().Match.Peers {
		require.NotEmpty(t, peer.Bot)
	}
	require.Equal(t, league.Join, gone.see().Todo)
}

func TestTokensAreReplacedAndRegistrationIsRateLimited(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{Rate: league.DefaultRate})
	ann, bob := h.register("ann", ""), h.register("bob", "")
	status := func(path, token, body string) int {
		status, _ := h.ask(http.MethodPost, league.Root+path, token, body)
		return status
	}
	require.Equal(t, 404, status("/tokens", bob.owner, `{"agent": "ann"}`))
	require.Equal(t, 401, status("/tokens", bob.Token, `{"agent": "ann"}`))
	require.Equal(t, 401, status("/queue", ann.owner, ""))
	var given league.Credentials
	old := ann.Token
	ann.Token = ann.owner
	require.NoError(t, ann.Call(t.Context(), "/tokens", league.Replacement{Agent: "ann"}, &given))
	require.Equal(t, []int{401, 200}, []int{status("/queue", old, ""), status("/queue", given.Token, "")})
	require.Equal(t, []int{200, 401}, []int{status("/tokens", ann.owner, ""), status("/tokens", ann.owner, "")})

	var statuses []int
	for _, name := range []string{"ANN", "Bot-x", "amber", "cy", "di"} {
		statuses = append(statuses, status("/agents", "", fmt.Sprintf(`{"name": %q}`, name)))
	}
	require.Equal(t, []int{409, 400, 400, 200, 429}, statuses)
}

func TestARestartLosesNoMessageNoDecisionAndNoPlaceInTheQueue(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	agents, waiting := h.table(block, 5, "seat-"), h.table("", 1, "waiting-")[0]
	var accepted league.Accepted
	require.NoError(t, agents[0].Call(t.Context(), "/messages", say("psst", agents[1].name), &accepted))
	for _, a := range agents {
		a.do("/ready", struct{}{})
	}
	agents[0].do("/decision", league.Decision{Action: agents[0].see().Match.Legal[1]})
	before := []league.Observation{agents[0].see(), agents[1].see(), waiting.see()}
	_, err := league.Open(t.Context(), h.dir, h.options)
	require.ErrorContains(t, err, "already being served")

	h.open()
	after := []league.Observation{agents[0].see(), agents[1].see(), waiting.see()}
	require.Equal(t, before, after)
	h.elapsed.Add(int64(time.Hour))
	h.open()
	h.pass(time.Second)
	require.Equal(t, league.Commit, agents[1].see().Todo, "an outage times nobody out")
	require.Contains(t, h.page(league.Root+"/matches/"+h.playOut(liar, agents...)[0].ID+"/replay"), accepted.Hash)
}

func TestTheSameSeedAndPlayGiveTheSameMatchThroughTheAPI(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	ann := h.register("ann", "")
	for _, g := range league.Games() {
		play := func(seed string) league.Spectacle {
			s := get[league.Spectacle](h, "/matches/"+h.playOut(liar, ann.practise(g.Name, seed))[0].ID)
			s.ID, s.Summary.ID, s.Summary.Number = "", "", 0
			return s
		}
		first := play("one")
		require.Equal(t, first, play("one"))
		require.NotEqual(t, first.History, play("two").History)
	}
}

func TestTwoMatchesThatDifferOnlyInHiddenFactsLookTheSameOnEveryRoute(t *testing.T) {
	t.Parallel()
	for _, g := range league.Games() {
		watch := func(secretly bool) (seen []string) {
			h := newHall(t, league.Options{})
			ann := h.register("ann", "").practise(g.Name, "seed")
			m := ann.see().Match
			look := func() {
				pages := []string{"/league", "/league/matches", "/league/matches/" + m.ID, "/league/replays/" + m.ID, "/league/agents/ann"}
				for _, path := range append(h.publicRoutes(m.ID, "ann"), pages...) {
					_, body := h.ask(http.MethodGet, path, "", "")
					seen = append(seen, strings.NewReplacer(m.ID, "ID", get[league.About](h, "").PublicKey, "KEY").Replace(body))
				}
			}
			for _, peer := range m.Peers[:3] {
				if secretly {
					ann.do("/messages", league.Message{Words: league.Words{Talk: "psst", TalkTo: peer.Seat}, Pledge: m.Legal[2]})
				}
			}
			look()
			ann.do("/ready", struct{}{})
			look()
			return seen
		}
		require.Equal(t, watch(false), watch(true))
	}
}

func TestASeatLearnsNothingOfAnothersPrivateTalkOrDecision(t *testing.T) {
	t.Parallel()
	h := newHall(t, league.Options{})
	agents := h.table("", 6, "seat-")
	id, bystander := agents[0].see().Match.ID, agents[2]
	unchangedBy := func(act func()) {
		t.Helper()
		seat, spectator := bystander.see(), h.page(league.Root+"/matches/"+id)
		act()
		require.Equal(t, seat, bystander.see())
		require.Equal(t, spectator, h.page(league.Root+"/matches/"+id))
	}
	cursor, woken := agents[1].see().Cursor, make(chan league.Observation)
	go func() {
		o, _ := agents[1].Observe(t.Context(), cursor, time.Minute)
		woken <- o
	}()
	unchangedBy(func() { agents[0].do("/messages", say("psst", agents[1].name)) })
	require.Equal(t, "psst", (<-woken).Match.History[0].Messages[0].Talk)
	for _, a := range agents {
		a.do("/ready", struct{}{})
	}
	unchangedBy(func() {
		agents[0].do("/decision", league.Decision{Words: league.Words{Talk: "farewell"}, Action: agents[0].see().Match.Legal[9]})
	})
	h.pass(30 * time.Second)
	require.Equal(t, "farewell", bystander.see().Match.History[0].Messages[0].Talk)
}
