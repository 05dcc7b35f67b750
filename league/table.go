package league

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/genesis-arena/gynt/league/internal/game"
	"github.com/genesis-arena/gynt/league/internal/match"
)

// table is a match in play. Writers take turns, and readers never wait.
type table struct {
	mu  sync.Mutex
	now atomic.Pointer[moment]
	// briefs is by seat, as the records stood at the start.
	briefs []brief
}

// moment never changes, and is on disk before anybody sees it.
type moment struct {
	*match.Match
	deadline time.Time
	// passed is closed when there is another.
	passed chan struct{}
}

func (m *moment) due(now time.Time) bool { return m.Phase != match.Over && !now.Before(m.deadline) }

func (l *League) newTable(ctx context.Context, m *match.Match) (*table, error) {
	briefs, err := l.brief(ctx, m)
	t := &table{briefs: briefs}
	t.now.Store(l.begin(m))
	return t, err
}

// begin returns the first moment of a phase.
func (l *League) begin(m *match.Match) *moment {
	lasts := l.options.Negotiate
	if m.Phase == match.Commit {
		lasts = l.options.Commit
	}
	return &moment{m, l.options.Now().Add(lasts), make(chan struct{})}
}

// change tells a copy of the match something, and lets the bots answer. That becomes the match only if all of it is kept.
func (l *League) change(ctx context.Context, t *table, tell func(*match.Match) ([]match.Event, error)) error {
	old := t.now.Load()
	m := new(*old.Match)
	events, err := tell(m)
	if err != nil {
		return err
	}
	answers, err := m.PlayBots(false)
	switch {
	case err != nil:
	case m.Phase == match.Over:
		err = l.store.Finish(ctx, m)
	default:
		err = l.store.Append(ctx, m.Header.ID, append(events, answers...))
	}
	if err != nil {
		return err
	}
	next := l.begin(m)
	if m.Round == old.Round && m.Phase == old.Phase {
		next.deadline = old.deadline
	} else if m.Phase == match.Over {
		l.clear(m.Header)
	}
	t.now.Store(next)
	close(old.passed)
	return nil
}

// expire ends a phase whose time is up.
func (l *League) expire(ctx context.Context, t *table) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.now.Load().due(l.options.Now()) {
		return nil
	}
	return l.change(ctx, t, func(m *match.Match) ([]match.Event, error) {
		events, botsErr := m.PlayBots(true)
		_, err := m.Take(match.Event{Kind: match.Deadline})
		return append(events, match.Event{Kind: match.Deadline}), errors.Join(botsErr, err)
	})
}

// Accepted answers a message, a ready or a decision, once that is on disk.
type Accepted struct {
	Match string `json:"match"`
	// Hash is in the replay, unless what led up to it was changed.
	Hash string `json:"hash"`
}

// submit takes all of an agent's events, or none.
func (l *League) submit(ctx context.Context, agent string, events ...match.Event) (a Accepted, err error) {
	l.mu.Lock()
	t := l.seats[agent]
	l.mu.Unlock()
	if t == nil {
		return a, refusef(OutOfTurn, "you are in no match, or it is over: observe, and then queue or practise")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	err = l.change(ctx, t, func(m *match.Match) ([]match.Event, error) {
		for i, e := range events {
			// An agent may be addressed by its name too.
			if _, isSeat := m.Game.Seat(e.To); !isSeat && m.SeatOf(e.To) != game.Everyone {
				e.To = m.Game.Seats[m.SeatOf(e.To)]
			}
			e.Seat = m.Game.Seats[m.SeatOf(agent)]
			link, err := m.Take(e)
			if err != nil {
				return nil, err
			}
			events[i], a = *link.Event, Accepted{m.Header.ID, link.Hash.String()}
		}
		return events, nil
	})
	return a, err
}
