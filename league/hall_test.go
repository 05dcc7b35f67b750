package league_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/league"
	"github.com/genesis-arena/gynt/league/player"
	"github.com/genesis-arena/gynt/web"
)

// hall is a league on loopback, with its pages. Its clock moves only when the test moves it.
type hall struct {
	*league.League
	t       testing.TB
	dir     string
	options league.Options
	url     string
	handler atomic.Pointer[http.ServeMux]
	elapsed atomic.Int64
}

func newHall(t testing.TB, options league.Options) *hall { //nolint:thelper // It is a constructor.
	h := &hall{t: t, dir: t.TempDir(), options: options}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.handler.Load().ServeHTTP(w, r) }))
	h.url, h.options.URL = server.URL, "https://league.example"
	h.options.Now = func() time.Time { return time.Unix(1_800_000_000, h.elapsed.Load()) }
	if options.Rate == 0 {
		h.options.Rate = 1 << 28
	}
	h.open()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		require.NoError(t, h.Close())
	})
	return h
}

// open starts the league, or starts it again with nothing but its folder.
func (h *hall) open() {
	if h.League != nil {
		require.NoError(h.t, h.Close())
	}
	var err error
	h.League, err = league.Open(h.t.Context(), h.dir, h.options)
	require.NoError(h.t, err)
	site, err := web.OfLeague(web.Options{League: h.League, Rate: h.options.Rate})
	require.NoError(h.t, err)
	mux := http.NewServeMux()
	h.Mount(mux)
	site.Mount(mux)
	h.handler.Store(mux)
}

func (h *hall) rebuild() (int, error) {
	require.NoError(h.t, h.Close())
	h.League = nil
	defer h.open()
	return league.Rebuild(h.t.Context(), h.dir)
}

func (h *hall) pass(d time.Duration) {
	h.elapsed.Add(int64(d))
	require.NoError(h.t, h.Tend(h.t.Context()))
}

// ask returns an answer's status and body.
func (h *hall) ask(method, path, token, body string) (int, string) {
	h.t.Helper()
	request, err := http.NewRequestWithContext(h.t.Context(), method, h.url+path, strings.NewReader(body))
	require.NoError(h.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(h.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(h.t, err)
	return response.StatusCode, string(text)
}

func (h *hall) page(path string) string {
	h.t.Helper()
	status, body := h.ask(http.MethodGet, path, "", "")
	require.Equal(h.t, http.StatusOK, status, path, body)
	return body
}

func get[V any](h *hall, path string) (value V) {
	h.t.Helper()
	require.NoError(h.t, json.Unmarshal([]byte(h.page(league.Root+path)), &value))
	return value
}

type agent struct {
	*player.Client
	h           *hall
	name, owner string
}

// Every agent of a table keeps its own connection.
var crowd = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2000}}

func (h *hall) register(name, owner string) agent {
	h.t.Helper()
	var given league.Credentials
	a := agent{&player.Client{URL: h.url, Token: owner, HTTP: crowd}, h, name, ""}
	require.NoError(h.t, a.Call(h.t.Context(), "/agents", league.Named{Name: name}, &given))
	a.Token, a.owner = given.Token, given.OwnerToken
	return a
}

// table queues so many new agents for a game.
func (h *hall) table(game string, count int, prefix string) (agents []agent) {
	for i := range count {
		agents = append(agents, h.register(fmt.Sprint(prefix, i), ""))
		agents[i].do("/queue", league.Entry{Game: game})
	}
	return agents
}

func (a agent) do(path string, in any) {
	a.h.t.Helper()
	require.NoError(a.h.t, a.Call(a.h.t.Context(), path, in, nil))
}

func (a agent) see() league.Observation {
	a.h.t.Helper()
	o, err := a.Observe(a.h.t.Context(), "", 0)
	require.NoError(a.h.t, err)
	return o
}

func (a agent) practise(game, seed string) agent {
	a.do("/practice", league.Practice{Entry: league.Entry{Game: game}, Seed: seed})
	return a
}

// liar pledges the default to its first peer, and takes its last legal action.
func liar(_ context.Context, q player.Question) (a player.Answer, _ error) {
	if q.Todo == league.Commit {
		a.Action = q.Match.Legal[len(q.Match.Legal)-1]
	} else {
		a.Messages = []league.Message{{Words: league.Words{Talk: "<b>trust me</b>", TalkTo: q.Match.Peers[0].Seat}, Pledge: q.Match.Legal[0]}}
	}
	return a, nil
}

// playOut plays agents' matches to their ends, all at once.
func (h *hall) playOut(brain player.Brain, agents ...agent) []*league.Summary {
	h.t.Helper()
	summaries, errs := make([]*league.Summary, len(agents)), make([]error, len(agents))
	var players sync.WaitGroup
	for i, a := range agents {
		players.Go(func() { summaries[i], errs[i] = a.Play(h.t.Context(), brain, func(err error) { h.t.Error(err) }) })
	}
	players.Wait()
	require.NoError(h.t, errors.Join(errs...))
	return summaries
}
