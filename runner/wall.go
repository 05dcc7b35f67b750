package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

	abci "github.com/cometbft/cometbft/abci/types"

	"github.com/genesis-arena/gynt/internal/commitment"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// Wall attends a season on the wall clock. One house's outage never holds up another.
type Wall struct {
	houses []House
	staff  Staff

	mu sync.Mutex
	// seen is each house as it was last observed, or zero. What is read from it, an end or a day's score, never changes.
	seen []State
}

// NewWall returns a runner for the four houses, in alphabetical order.
func NewWall(houses []House, staff Staff) (*Wall, error) {
	return &Wall{houses: houses, staff: staff, seen: make([]State, len(houses))}, check(houses, commitment.WallClock)
}

// Attend does whatever is due in the house with this index, and returns its events and rejections.
// It is called several times in each tick. Different houses may be attended concurrently.
func (w *Wall) Attend(ctx context.Context, index int) (events []abci.Event, rejected []error, err error) {
	house := w.houses[index]
	s, err := house.observe(ctx)
	if err != nil {
		return nil, nil, err
	}
	w.mu.Lock()
	w.seen[index] = s
	states := slices.Clone(w.seen)
	w.mu.Unlock()

	batch := duties(states, s)
	if len(batch) == 0 {
		// Agents decide on what is left after the tick's bill, and a slow brain never delays a heartbeat that is due.
		if batch, err = turns(ctx, w.staff, s, house.Keys); err != nil {
			return nil, nil, err
		}
	}
	o, err := house.submit(ctx, s.Roles, batch)
	return o.events, o.rejected, err
}

// Judge has the builds judged that waited when a house was last attended. That can take minutes, so it is called beside Attend.
func (w *Wall) Judge(ctx context.Context, index int) (events []abci.Event, rejected []error, err error) {
	w.mu.Lock()
	s := w.seen[index]
	w.mu.Unlock()
	if !slices.ContainsFunc(s.Builds, s.awaitsJudge) {
		return nil, nil, nil
	}
	house := w.houses[index]
	if s, err = house.observe(ctx); err != nil {
		return nil, nil, err
	}
	batch, unjudged := verdicts(ctx, w.staff.Workshop, s, house.Keys)
	o, err := house.submit(ctx, s.Roles, batch)
	return o.events, o.rejected, errors.Join(unjudged, err)
}

// duties is what the runner itself owes a house.
func duties(states []State, s State) Batch {
	origin := slices.IndexFunc(states, void)
	switch {
	case s.Clock.Closed():
		return nil
	case origin >= 0:
		return Batch{carry(states[origin], s)}
	case !running(s):
		return nil
	case allDead(states):
		return Batch{extinction(s)}
	}
	batch := attest(states, s)
	if s.Clock.AccountedUntil <= s.Now() {
		batch = append(batch, As(chartertypes.Runner, &seasontypes.MsgHeartbeat{Runner: s.Roles.Runner}))
	}
	return batch
}
