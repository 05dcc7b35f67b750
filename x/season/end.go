package season

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/cosmos/cosmos-sdk/types"

	"github.com/genesis-arena/gynt/x/charter"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/season/types"
)

// ending is how and why play ends.
type ending struct {
	how    chartertypes.Ending
	cause  chartertypes.Cause
	reason string
}

func failure(reason string) ending {
	return ending{how: chartertypes.EndingIntegrityFailure, cause: chartertypes.CauseIntegrityFailure, reason: reason}
}

// hasWinner reports whether the standings stand (rules 9.4, 10.1 and 10.3).
func (e ending) hasWinner() bool {
	return e.how == chartertypes.EndingFinalBlock || e.how == chartertypes.EndingAllHousesDead
}

func (k msgServer) Stop(ctx context.Context, msg *types.MsgStop) (*types.MsgStopResponse, error) {
	s, err := k.charter.Authorize(ctx, msg.Operator, chartertypes.Operator, charter.UntilClosed)
	if err != nil {
		return nil, err
	}
	return &types.MsgStopResponse{}, k.endNow(ctx, s, ending{how: chartertypes.EndingOperatorStop, cause: msg.Cause, reason: msg.Reason})
}

func (k msgServer) End(ctx context.Context, msg *types.MsgEnd) (*types.MsgEndResponse, error) {
	e := ending{how: msg.Ending, cause: msg.Cause, reason: msg.Reason}
	when := charter.WhileRunning
	if !e.hasWinner() {
		when, e.reason = charter.UntilClosed, fmt.Sprintf("in %s: %s", msg.Origin, msg.Reason)
	}
	s, err := k.charter.Authorize(ctx, msg.Runner, chartertypes.Runner, when)
	if err != nil {
		return nil, err
	}
	// The other houses are the runner's word, for the auditor to check. This one is not.
	switch alive, _, err := k.agents.Census(ctx); {
	case err != nil:
		return nil, err
	case e.how == chartertypes.EndingAllHousesDead && alive > 0:
		return nil, types.ErrUntrue.Wrapf("%s is alive", s.House)
	case e.how == chartertypes.EndingOperatorStop && msg.Origin == s.House:
		return nil, types.ErrUntrue.Wrapf("the operator has not stopped %s", s.House)
	}
	return &types.MsgEndResponse{}, k.endNow(ctx, s, e)
}

func (k *Keeper) endNow(ctx context.Context, s chartertypes.Season, e ending) error {
	if err := k.end(ctx, &s, e); err != nil {
		return err
	}
	return k.charter.SetClock(ctx, s.Clock)
}

// end refunds the open orders, cancels the held payouts and the reservations, and publishes why play is over.
func (k *Keeper) end(ctx context.Context, s *chartertypes.Season, e ending) error {
	err := attempt(ctx, func(ctx sdk.Context) error {
		return errors.Join(k.score.RefundAll(ctx, *s), k.wallets.CancelPayouts(ctx, *s), k.agents.CancelCalls(ctx, *s, 0))
	})
	if err != nil {
		if e.hasWinner() {
			return err
		}
		// Damaged state must not keep scoring from stopping. The rail can still refund each order.
		sdk.UnwrapSDKContext(ctx).Logger().Error("open orders could not be refunded", "cause", err)
	}
	if !s.Clock.Ended() {
		if err := k.logOutage(ctx, s); err != nil {
			return err
		}
	}

	s.Clock.Phase, s.Clock.EndedAt = chartertypes.PhaseVoid, s.Now()
	s.Clock.Ending, s.Clock.Cause, s.Clock.Reason = e.how, e.cause, e.reason
	if e.hasWinner() {
		s.Clock.Phase = chartertypes.PhaseSettling
		settle(s, s.Now())
	}
	entry := chartertypes.LogEntry{Kind: chartertypes.LogKindEnd, Cause: e.cause, Subject: chartertypes.Name(e.how), Reason: e.reason}
	return k.charter.Publish(ctx, *s, entry)
}

// settle moves the clock through the settlement period, and freezes the standings at its end.
func settle(s *chartertypes.Season, tick types.Tick) {
	settled := s.Clock.EndedAt + s.Terms.Clock.Ticks(s.Terms.Score.Settlement)
	if s.Clock.Tick = min(tick, settled); s.Now() == settled {
		s.Clock.Phase = chartertypes.PhaseFinal
	}
}
