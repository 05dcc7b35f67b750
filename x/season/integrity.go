package season

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	sdk "github.com/cosmos/cosmos-sdk/types"

	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/internal/modkit"
)

// invariantError names a broken invariant, in words that are published.
type invariantError string

func (e invariantError) Error() string { return string(e) }

const (
	errUnbalanced   invariantError = "the ledger does not balance"
	errUnreconciled invariantError = "the score does not agree with the ledger"
)

// CheckInvariants returns an error if the house's books disagree.
func (k *Keeper) CheckInvariants(ctx context.Context) error {
	living, err := k.agents.LivingIDs(ctx)
	if err != nil {
		return err
	}
	switch balanced, err := k.wallets.Balanced(ctx, living); {
	case err != nil:
		return err
	case !balanced:
		return errUnbalanced
	}
	switch reconciled, err := k.score.Reconciled(ctx); {
	case err != nil:
		return err
	case !reconciled:
		return errUnreconciled
	}
	return nil
}

// guard does a tick's work and checks the invariants. If either fails, the work is
// undone, scoring stops, and the failure is published (rule 9.4). The chain goes on.
func (k *Keeper) guard(ctx context.Context, s chartertypes.Season, work func(context.Context, *chartertypes.Season) error) error {
	err := attempt(ctx, func(ctx sdk.Context) error {
		after := s
		if err := work(ctx, &after); err != nil {
			return err
		}
		if err := k.charter.SetClock(ctx, after.Clock); err != nil {
			return err
		}
		return k.CheckInvariants(ctx)
	})
	if err == nil {
		return nil
	}

	// Another error's words could differ between builds, so they go to the node's log and not into state.
	reason := "a tick could not be completed"
	if broken, ok := errors.AsType[invariantError](err); ok {
		reason = broken.Error()
	}
	sdk.UnwrapSDKContext(ctx).Logger().Error("integrity failure: scoring stops", "tick", s.Now(), "cause", err)
	return k.endNow(ctx, s, failure(reason))
}

// attempt keeps a change only if it neither fails nor panics.
func attempt(ctx context.Context, change func(sdk.Context) error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error, string:
			err = fmt.Errorf("panic: %v", cause)
		default:
			// The store panics with its database's error. One node's bad disk must not void a season.
			panic(cause)
		}
	}()
	return modkit.Atomically(ctx, change)
}
