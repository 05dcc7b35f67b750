package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/genesis-arena/gynt/internal/plain"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	obstacletypes "github.com/genesis-arena/gynt/x/obstacles/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// plan returns each house's batch. Every tick is saved; an end comes out the same when planned again.
func (r *Runner) plan(ctx context.Context, states []State) ([]Batch, error) {
	if i := slices.IndexFunc(states, func(s State) bool { return s.Clock.Phase == chartertypes.PhaseVoid }); i >= 0 {
		return carry(states, states[i]), nil
	}
	next := earliest(states)
	switch {
	case r.journal.holds(next):
		return resend(states, next, r.journal.Batches), nil
	case allDead(states) && slices.ContainsFunc(states, running):
		return each(states, running, func(s State) Tx {
			return As(chartertypes.Runner, &seasontypes.MsgEnd{
				Runner: s.Roles.Runner, Ending: chartertypes.EndingAllHousesDead, Reason: "every house has died",
			})
		}), nil
	case slices.ContainsFunc(states, func(s State) bool { return s.Clock.Ended() || s.Clock.NextTick() != next }):
		// Play is over and settling, or a house is behind because another was ticked by hand.
		batches := each(states, awaits(next), tick)
		return batches, r.journal.save(next, batches, r.journal.Memory)
	case next > 0 && !r.journal.holds(next-1):
		return nil, fmt.Errorf("the chains are at tick %d, and %s is missing or is not of that tick: restore the whole folder from one backup",
			next-1, r.journal.path)
	}
	return r.planTick(ctx, states, next)
}

// planTick plans the world's doings, the attestation of a day that has ended, the agents' turns, and the next tick.
func (r *Runner) planTick(ctx context.Context, states []State, next chartertypes.Tick) ([]Batch, error) {
	batches, memory, err := r.world.Act(states, r.journal.Memory)
	if err != nil {
		return nil, err
	}
	for i, state := range states {
		attestation, attestErr := attest(ctx, states, state)
		turns, turnsErr := r.turns(ctx, state, r.houses[i].Keys)
		if err := errors.Join(attestErr, turnsErr); err != nil {
			return nil, fmt.Errorf("%s: %w", state.House, err)
		}
		batches[i] = slices.Concat(batches[i], attestation, turns, Batch{tick(state)})
	}
	return batches, r.journal.save(next, batches, memory)
}

// resend repeats the saved batch of each house that has not finished it. Every message
// has an identity, so the part that landed before is turned down and changes nothing.
func resend(states []State, next chartertypes.Tick, saved []Batch) []Batch {
	batches := make([]Batch, len(states))
	for i, state := range states {
		if awaits(next)(state) {
			batches[i] = saved[i]
		}
	}
	return batches
}

// carry takes one chain's stop or integrity failure to the others (rule 9.4).
func carry(states []State, origin State) []Batch {
	return each(states, func(s State) bool { return !s.Clock.Closed() }, func(s State) Tx {
		return As(chartertypes.Runner, &seasontypes.MsgEnd{
			Runner: s.Roles.Runner, Ending: origin.Clock.Ending, Origin: origin.House, Cause: origin.Clock.Cause,
			Reason: plain.Clip(origin.Clock.Reason, chartertypes.MaxReason),
		})
	})
}

// attest tells a house where all four stood at the end of its first unattested day.
func attest(ctx context.Context, states []State, to State) (Batch, error) {
	if to.DaysAttested >= to.Day() {
		return nil, nil
	}
	dayEnd := obstacletypes.DayEnd{Day: to.DaysAttested}
	for _, state := range states {
		days, err := state.view.Days(ctx)
		if err != nil {
			return nil, err
		}
		day := days[dayEnd.Day]
		dayEnd.Houses = append(dayEnd.Houses, obstacletypes.HouseScore{House: state.House, Counted: day.Counted, Alive: day.Alive})
	}
	return Batch{As(chartertypes.Runner, &seasontypes.MsgAttest{Runner: to.Roles.Runner, DayEnd: dayEnd})}, nil
}

func tick(s State) Tx {
	return As(chartertypes.Runner, &seasontypes.MsgTick{Runner: s.Roles.Runner, Tick: s.Clock.NextTick()})
}

// each plans one transaction for every house that is chosen.
func each(states []State, chosen func(State) bool, plan func(State) Tx) []Batch {
	batches := make([]Batch, len(states))
	for i, state := range states {
		if chosen(state) {
			batches[i] = Batch{plan(state)}
		}
	}
	return batches
}

// earliest returns the first tick that some house has yet to open.
func earliest(states []State) chartertypes.Tick {
	next := ^chartertypes.Tick(0)
	for _, state := range states {
		if !state.Clock.Closed() {
			next = min(next, state.Clock.NextTick())
		}
	}
	return next
}

func awaits(next chartertypes.Tick) func(State) bool {
	return func(s State) bool { return !s.Clock.Closed() && s.Clock.NextTick() == next }
}

func running(s State) bool { return s.Clock.Phase == chartertypes.PhaseRunning }

func allDead(states []State) bool {
	return !slices.ContainsFunc(states, func(s State) bool { return s.Standing.Alive > 0 })
}
