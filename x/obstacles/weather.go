package obstacles

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cosmossdk.io/collections"

	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/draw"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/internal/modkit"
	"github.com/genesis-arena/gynt/x/obstacles/types"
)

// Weather returns the conditions in force.
func (k *Keeper) Weather(ctx context.Context) (types.Weather, error) {
	return modkit.OrZero(k.weather.Get(ctx))
}

// Expire ends the conditions whose time is up.
func (k *Keeper) Expire(ctx context.Context, s chartertypes.Season) error {
	weather, err := k.Weather(ctx)
	if err != nil {
		return err
	}
	over := func(c types.Condition) bool { return c.Until <= s.Now() }
	if !slices.ContainsFunc(weather.Conditions, over) {
		return nil
	}
	return k.weather.Set(ctx, types.Weather{Conditions: slices.DeleteFunc(weather.Conditions, over)})
}

// Strike starts the lasting obstacles that have fallen due, and returns the
// one-off ones, in order, for the caller to charge.
func (k *Keeper) Strike(ctx context.Context, s chartertypes.Season) ([]commitment.Obstacle, error) {
	due, err := modkit.Keys(ctx, k.due, collections.NewPrefixUntilPairRange[types.Tick, uint64](s.Now()))
	if err != nil {
		return nil, err
	}
	var oneOffs []commitment.Obstacle
	for _, key := range due {
		if err := k.due.Remove(ctx, key); err != nil {
			return nil, err
		}
		strike, err := k.resolve(ctx, s, key.K1(), key.K2())
		if err != nil {
			return nil, err
		}
		if strike.Outcome == types.OutcomeStruck && strike.Until == 0 {
			oneOffs = append(oneOffs, s.Terms.Obstacles.Find(strike.Scheduled.Kind))
		}
	}
	return oneOffs, nil
}

// resolve settles what becomes of one obstacle that was due at a tick.
func (k *Keeper) resolve(ctx context.Context, s chartertypes.Season, due types.Tick, id uint64) (types.Strike, error) {
	scheduled, err := k.schedule.Get(ctx, id)
	if err != nil {
		return types.Strike{}, err
	}
	strike := types.Strike{Scheduled: scheduled, Outcome: types.OutcomeStruck, Tick: s.Now()}
	obstacle := s.Terms.Obstacles.Find(scheduled.Kind)
	if obstacle.Lasts > 0 {
		strike.Until = due + s.Terms.Clock.Ticks(obstacle.Lasts)
		if strike.Until <= s.Now() {
			strike.Outcome = types.OutcomeMissed
		}
	}
	if scheduled.House == draw.Leader {
		dayBefore, err := k.dayEnds.Get(ctx, scheduled.Day-1)
		switch {
		case errors.Is(err, collections.ErrNotFound):
			// Who led is not known yet, as at midnight it cannot be. The hunt is put off, not cut short.
			return types.Strike{}, k.due.Set(ctx, collections.Join(s.Now()+1, id))
		case err != nil:
			return types.Strike{}, err
		case !slices.Contains(dayBefore.Leaders(), s.House):
			strike.Outcome, strike.Until = types.OutcomeSpared, 0
		}
	}

	if err := k.strikes.Set(ctx, id, strike); err != nil || strike.Outcome != types.OutcomeStruck {
		return strike, err
	}
	if strike.Until > 0 {
		if err := k.begin(ctx, types.Condition{Kind: obstacle.Kind, Percent: uint32(obstacle.Percent), Until: strike.Until}); err != nil {
			return strike, err
		}
	}
	return strike, modkit.Emit(ctx, &types.EventStruck{Strike: strike})
}

// begin puts a condition in force. A second of its kind prolongs the first, and does not multiply it.
func (k *Keeper) begin(ctx context.Context, condition types.Condition) error {
	weather, err := k.Weather(ctx)
	if err != nil {
		return err
	}
	byKind := func(a, b types.Condition) int { return cmp.Compare(a.Kind, b.Kind) }
	if i, found := slices.BinarySearchFunc(weather.Conditions, condition, byKind); found {
		weather.Conditions[i].Until = max(weather.Conditions[i].Until, condition.Until)
	} else {
		weather.Conditions = slices.Insert(weather.Conditions, i, condition)
	}
	return k.weather.Set(ctx, weather)
}
