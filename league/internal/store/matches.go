package store

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/genesis-arena/gynt/internal/sqlite"
	"github.com/genesis-arena/gynt/league/internal/game"
	"github.com/genesis-arena/gynt/league/internal/match"
)

// Opening is all that a match starts from.
type Opening struct {
	Header match.Header `json:"header"`
	Seed   game.Seed    `json:"seed"`
	Secret []byte       `json:"secret"`
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It holds nothing that JSON cannot encode.
	return data
}

// selectJSON returns the documents of a query of one column.
func selectJSON[V any](ctx context.Context, db sqlite.Querier, query string, args ...any) ([]V, error) {
	documents, err := sqlite.Select(ctx, db, sqlite.Column[[]byte], query, args...)
	values := make([]V, len(documents))
	for i := 0; err == nil && i < len(documents); i++ {
		err = json.Unmarshal(documents[i], &values[i])
	}
	return values, err
}

// Start keeps a new match with its first events, and takes its entrants out of the queue.
func (s *Store) Start(ctx context.Context, o Opening, events []match.Event) error {
	return s.transact(ctx, func(ctx context.Context, steps *script) error {
		steps.run(ctx, `INSERT INTO openings VALUES (?, ?)`, o.Header.ID, encode(o))
		for _, entrant := range o.Header.Entrants {
			steps.run(ctx, `DELETE FROM queue WHERE agent = ?`, entrant.Agent)
		}
		inputs{o.Header.ID, events}.write(ctx, steps)
		return nil
	})
}

type inputs struct {
	match  string
	events []match.Event
}

func (in inputs) write(ctx context.Context, steps *script) {
	for _, e := range in.events {
		steps.run(ctx, `INSERT INTO inputs VALUES (NULL, ?, ?)`, in.match, encode(e))
	}
}

// batch is what gathers while the one before is written, so that many matches share one wait for the disk.
type batch struct {
	inputs []inputs
	once   sync.Once
	err    error
}

// Append keeps what a match was told. One caller at a time appends to a match.
func (s *Store) Append(ctx context.Context, id string, events []match.Event) error {
	s.gathering.Lock()
	if s.open == nil {
		s.open = new(batch)
	}
	b := s.open
	b.inputs = append(b.inputs, inputs{id, events})
	s.gathering.Unlock()

	b.once.Do(func() {
		s.writing.Lock()
		defer s.writing.Unlock()
		s.gathering.Lock()
		s.open = nil
		s.gathering.Unlock()
		b.err = s.transact(ctx, func(ctx context.Context, steps *script) error {
			for _, in := range b.inputs {
				in.write(ctx, steps)
			}
			return nil
		})
	})
	return b.err
}

// Unfinished returns the matches in play, each told again all that it had been.
func (s *Store) Unfinished(ctx context.Context) (all []*match.Match, err error) {
	openings, err := selectJSON[Opening](ctx, s.db, `SELECT opening FROM openings`)
	for _, o := range openings {
		g := o.Header.GameAmong(s.games)
		if g == nil {
			return nil, fmt.Errorf("match %s is of a game that this program does not know", o.Header.ID)
		}
		m := match.New(g, o.Header, o.Seed, o.Secret)
		events, err := selectJSON[match.Event](ctx, s.db, `SELECT event FROM inputs WHERE match = ? ORDER BY place`, o.Header.ID)
		for i := 0; err == nil && i < len(events); i++ {
			_, err = m.Take(events[i])
		}
		if all = append(all, m); err != nil {
			return nil, fmt.Errorf("match %s cannot be resumed: %w", o.Header.ID, err)
		}
	}
	return all, err
}

// Finish turns a match that is over into its signed replay, and counts that.
func (s *Store) Finish(ctx context.Context, m *match.Match) error {
	return s.transact(ctx, func(ctx context.Context, steps *script) error {
		number, err := one[int64](ctx, steps.tx, `SELECT coalesce(max(number), 0) + 1 FROM replays`)
		if err != nil {
			return err
		}
		file := m.Sign(s.key, number)
		steps.run(ctx, `DELETE FROM openings WHERE match = ?`, m.Header.ID)
		steps.run(ctx, `INSERT INTO replays VALUES (?, ?, ?)`, number, m.Header.ID, file)
		for seat, entrant := range m.Seated {
			if entrant.Bot == "" {
				steps.run(ctx, `INSERT OR REPLACE INTO endings VALUES (?, ?)`, entrant.Agent, encode(m.History(game.Seat(seat))[m.Round-1]))
			}
		}
		return s.count(ctx, steps, file)
	})
}

// Ending returns the last round of an agent's last match, as its seat saw it, or nil.
func (s *Store) Ending(ctx context.Context, agent string) (*match.Round, error) {
	found, err := selectJSON[*match.Round](ctx, s.db, `SELECT round FROM endings WHERE agent = ?`, agent)
	return append(found, nil)[0], err
}

// Replay returns a finished match's file.
func (s *Store) Replay(ctx context.Context, id string) ([]byte, error) {
	return one[[]byte](ctx, s.db, `SELECT file FROM replays WHERE match = ?`, id)
}
