package audit

import (
	"fmt"

	abci "github.com/cometbft/cometbft/abci/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/cosmos/gogoproto/proto"

	"github.com/genesis-arena/gynt/audit/internal/recount"
	"github.com/genesis-arena/gynt/internal/commitment"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	obstacletypes "github.com/genesis-arena/gynt/x/obstacles/types"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// moment is where on a chain something happened. Heights mean nothing to another house, but ticks do.
type moment struct {
	height int64
	tick   commitment.Tick
}

// facts is what a chain was told about the other three, and when its runner was there to tell it.
type facts struct {
	clock commitment.Clock

	// billed is the latest tick that the runner attended.
	billed moment
	// attended is, for each day that has ended, the first tick attended after it.
	attended []commitment.Tick
	// waited is, for each of those days, the last tick attended while it was not attested.
	waited       []moment
	attestations []attestation

	carried *carriedEnd
	stopped bool
	// measures is what has to be the same in all four houses.
	measures    map[measure]taken
	chargebacks map[string]bool // by payer
	// births is the heights of the clones' births, in order.
	births []int64
}

type attestation struct {
	obstacletypes.DayEnd
	moment
}

type carriedEnd struct {
	*seasontypes.MsgEnd
	moment
}

// measure is a barred payer or a removed endpoint.
type measure struct{ payer, endpoint string }

func (m measure) String() string {
	if m.payer != "" {
		return fmt.Sprintf("the bar on payer %.10s", m.payer)
	}
	return "the removal of " + m.endpoint
}

type taken struct {
	moment

	chargeback bool
	// before is the latest tick that the house played without it.
	before commitment.Tick
}

func newFacts(clock commitment.Clock) facts {
	return facts{clock: clock, measures: map[measure]taken{}, chargebacks: map[string]bool{}}
}

// note takes in a transaction that succeeded, and that the tally has counted.
func (f *facts) note(now moment, tally *recount.Tally, msgs []sdk.Msg, events []abci.Event) {
	for _, msg := range msgs {
		switch msg := msg.(type) {
		case *seasontypes.MsgTick:
			f.attend(moment{now.height, msg.Tick})
		case *seasontypes.MsgHeartbeat:
			f.attend(now)
		case *seasontypes.MsgAttest:
			f.attestations = append(f.attestations, attestation{msg.DayEnd, now})
		case *seasontypes.MsgEnd:
			f.carried = &carriedEnd{msg, now}
		case *seasontypes.MsgStop:
			f.stopped = true
		case *chartertypes.MsgRemoveEndpoint:
			f.take(measure{endpoint: msg.Host}, now, false)
		case *scoretypes.MsgBarPayer:
			f.take(measure{payer: msg.Payer}, now, msg.Cause == scoretypes.BarCauseChargeback)
		case *scoretypes.MsgRefund:
			if order := tally.Orders[msg.PaymentID]; msg.Chargeback && order != nil {
				f.chargebacks[order.Payer] = true
				f.take(measure{payer: order.Payer}, now, true)
			}
		}
	}
	born := proto.MessageName(new(agenttypes.EventBorn))
	for _, event := range events {
		if event.Type == born {
			f.births = append(f.births, now.height)
		}
	}
}

// attend notes a tick of play at which the runner was there.
func (f *facts) attend(now moment) {
	if now.tick >= f.clock.End() || f.carried != nil {
		return
	}
	f.billed = now
	for len(f.attended) < int(f.clock.DayOf(now.tick)) {
		f.attended, f.waited = append(f.attended, now.tick), append(f.waited, now)
	}
	for day := len(f.attestations); day < len(f.waited); day++ {
		f.waited[day] = now
	}
}

func (f *facts) take(m measure, now moment, chargeback bool) {
	if _, already := f.measures[m]; !already {
		f.measures[m] = taken{now, chargeback, f.billed.tick}
	}
}
