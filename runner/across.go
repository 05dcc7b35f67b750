package runner

import (
	"slices"

	"github.com/genesis-arena/gynt/internal/plain"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	obstacletypes "github.com/genesis-arena/gynt/x/obstacles/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// What the runner tells one chain about the others. The auditor checks each word of it.

// carry takes one chain's stop or integrity failure to another (rule 9.4).
func carry(origin, to State) Tx {
	return As(chartertypes.Runner, &seasontypes.MsgEnd{
		Runner: to.Roles.Runner, Ending: origin.Clock.Ending, Origin: origin.House, Cause: origin.Clock.Cause,
		Reason: plain.Clip(origin.Clock.Reason, chartertypes.MaxReason),
	})
}

func allDead(states []State) bool {
	return !slices.ContainsFunc(states, func(s State) bool { return s.Terms == nil || s.Standing.Alive > 0 })
}

// extinction ends a house's season because all four have died (rule 10.3).
func extinction(s State) Tx {
	return As(chartertypes.Runner, &seasontypes.MsgEnd{Runner: s.Roles.Runner, Ending: chartertypes.EndingAllHousesDead, Reason: "every house has died"})
}

// attest tells a house where all four stood at the end of its first unattested day, once they have all ended it.
func attest(states []State, to State) Batch {
	dayEnd := obstacletypes.DayEnd{Day: to.DaysAttested}
	for _, state := range states {
		if int(dayEnd.Day) >= len(state.days) {
			return nil
		}
		day := state.days[dayEnd.Day]
		dayEnd.Houses = append(dayEnd.Houses, obstacletypes.HouseScore{House: state.House, Counted: day.Counted, Alive: day.Alive})
	}
	return Batch{As(chartertypes.Runner, &seasontypes.MsgAttest{Runner: to.Roles.Runner, DayEnd: dayEnd})}
}
