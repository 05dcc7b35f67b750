package arena

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/app/metrics"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/httpx"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

const (
	watchPause = time.Second
	// A problem that lasts is logged again this often.
	remindAfter = time.Minute
	// leastStall allows for a round whose proposer is down.
	leastStall = 10 * time.Second
)

// task is one of a server's jobs.
type task struct {
	name  string
	house commitment.House
}

func (t task) String() string { return strings.TrimSuffix(t.name+"/"+string(t.house), "/") }

// board is what a server knows of itself.
type board struct {
	mu        sync.Mutex
	problems  map[task]problem
	standings map[commitment.House]seasontypes.Standing
}

// problem is what is wrong with a task, if anything, and when that was last logged.
type problem struct {
	text   string
	logged time.Time
}

func (b *board) begin(t task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.problems == nil {
		b.problems, b.standings = map[task]problem{}, map[commitment.House]seasontypes.Standing{}
	}
	b.problems[t] = problem{text: "it is starting"}
}

// urgentError is a problem that is logged as an error, and not as a warning.
type urgentError struct{ error }

// report logs a problem when it begins, now and then while it lasts, and when it ends.
func (s *Server) report(t task, err error) {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	p := s.board.problems[t]
	switch {
	case err == nil && !p.logged.IsZero():
		s.Log.Info("recovered", "task", t.String())
		fallthrough
	case err == nil:
		s.board.problems[t] = problem{}
		return
	case time.Since(p.logged) >= remindAfter:
		level := slog.LevelWarn
		if _, urgent := errors.AsType[urgentError](err); urgent {
			level = slog.LevelError
		}
		s.Log.Log(context.Background(), level, "needs attention", "task", t.String(), "error", err)
		p.logged = time.Now()
	}
	s.board.problems[t] = problem{err.Error(), p.logged}
}

// watch looks at a chain. It is a task of its own, because the runner may be waiting for a block that does not come.
func (s *Server) watch(ctx context.Context, l link) (time.Duration, error) {
	status, err := l.rpc.Status(ctx)
	if err != nil {
		return watchPause, err
	}
	// A stalled chain may have no state to ask for, and the stall is the news.
	var stall error
	if why := app.Stalled(status.SyncInfo, min(max(2*s.Folder.Terms.Clock.Tick.Std(), leastStall), app.StallAfter)); why != "" {
		stall = errors.New(why)
	}
	view, err := l.reader.Latest(ctx)
	if err != nil {
		return watchPause, cmp.Or(stall, err)
	}
	standing, err := view.Standing(ctx)
	if err != nil {
		return watchPause, cmp.Or(stall, err)
	}

	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	if clock := standing.Clock; clock.Phase != s.board.standings[l.house].Clock.Phase {
		s.Log.Info("the season is "+chartertypes.Name(clock.Phase), "house", l.house, "height", view.Height(), "tick", clock.Tick, "reason", clock.Reason)
	}
	s.board.standings[l.house] = standing
	return watchPause, stall
}

// Health is the answer at /healthz.
type Health struct {
	OK    bool            `json:"ok"`
	Label commitment.Word `json:"label"`
	// Problems is by task: draw, rail, site, runner, runner/HOUSE, brains/HOUSE, judge/HOUSE or chain/HOUSE.
	Problems map[string]string `json:"problems"`
}

// Health returns what needs the operator's attention.
func (s *Server) Health() Health {
	s.board.mu.Lock()
	defer s.board.mu.Unlock()
	health := Health{Label: s.Folder.Terms.Label, Problems: map[string]string{}}
	for t, p := range s.board.problems {
		if p.text != "" {
			health.Problems[t.String()] = p.text
		}
	}
	health.OK = len(s.board.problems) > 0 && len(health.Problems) == 0
	return health
}

// Handler serves the site, the shop, /healthz and /metrics.
func (s *Server) Handler() http.Handler {
	standings := metrics.Standings(func() []seasontypes.Standing {
		s.board.mu.Lock()
		defer s.board.mu.Unlock()
		return slices.Collect(maps.Values(s.board.standings))
	})
	problems := prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "gynt_problems", Help: "How many problems /healthz lists."},
		func() float64 { return float64(len(s.Health().Problems)) })
	registry := prometheus.NewRegistry()
	registry.MustRegister(standings, problems, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	s.Shop.mount(mux, s.Log)
	s.site.Mount(mux)
	if s.League != nil {
		s.League.Mount(mux)
	}
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		health, status := s.Health(), http.StatusOK
		if !health.OK {
			status = http.StatusServiceUnavailable
		}
		// A problem may name the operator's own machines, so the public learns only which task has one.
		if peer, _ := netip.ParseAddrPort(r.RemoteAddr); !peer.Addr().IsLoopback() || r.Header.Get("X-Forwarded-For") != "" {
			for name := range health.Problems {
				health.Problems[name] = "see the log"
			}
		}
		httpx.JSON(w, status, health)
	})
	return mux
}
