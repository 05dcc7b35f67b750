package charter

import (
	"context"

	"github.com/genesis-arena/gynt/x/charter/types"
)

// Season returns the house's terms and the reading of its clock.
func (k *Keeper) Season(ctx context.Context) (types.Season, error) {
	f, err := k.founding(ctx)
	if err != nil {
		return types.Season{}, err
	}
	clock, err := k.clock.Get(ctx)
	return types.Season{Terms: f.terms, House: f.charter.House, Clock: clock}, err
}

// SetClock moves the clock. Only x/season does.
func (k *Keeper) SetClock(ctx context.Context, clock types.Clock) error {
	return k.clock.Set(ctx, clock)
}

// When is the part of the season in which a message is taken.
type When func(types.Clock) bool

// Always takes a message even after the final block.
func Always(types.Clock) bool { return true }

// WhileRunning takes a message from the first tick until play ends.
func WhileRunning(c types.Clock) bool { return c.Phase == types.PhaseRunning }

// UntilEnded takes a message until play ends.
func UntilEnded(c types.Clock) bool { return !c.Ended() }

// UntilClosed takes a message until the standings are frozen.
func UntilClosed(c types.Clock) bool { return !c.Closed() }

// During returns the season, if it is in the given part.
func (k *Keeper) During(ctx context.Context, when When) (types.Season, error) {
	s, err := k.Season(ctx)
	switch {
	case err != nil || when(s.Clock):
		return s, err
	case s.Clock.Ended():
		return s, types.ErrWrongPhase.Wrapf("the season has ended (%s)", types.Name(s.Clock.Ending))
	}
	return s, types.ErrWrongPhase.Wrap("the season has not started")
}

// Authorize is the guard of every role's message: the signer holds the role, and the time is right.
func (k *Keeper) Authorize(ctx context.Context, signer string, role types.Role, when When) (types.Season, error) {
	roles, err := k.Roles(ctx)
	if err != nil {
		return types.Season{}, err
	}
	if roles.Address(role) != signer {
		return types.Season{}, types.ErrWrongRole.Wrapf("only the %s may send this, and %s is not the %s", role, signer, role)
	}
	return k.During(ctx, when)
}
