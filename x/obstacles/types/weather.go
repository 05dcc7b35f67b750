package types

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/genesis-arena/gynt/internal/commitment"
	charter "github.com/genesis-arena/gynt/x/charter/types"
)

const whole = 100 // percent

func (w Weather) index(kind Word) int {
	return slices.IndexFunc(w.Conditions, func(c Condition) bool { return c.Kind == kind })
}

// percent returns the strength of a condition, or fair if it is not in force.
func (w Weather) percent(kind Word, fair uint32) uint32 {
	if i := w.index(kind); i >= 0 {
		return w.Conditions[i].Percent
	}
	return fair
}

// Blackout reports whether the house is cut off.
func (w Weather) Blackout() bool { return w.index(commitment.Blackout) >= 0 }

// Upkeep returns an agent's bill for this tick, which Hunt the Leader raises.
func (w Weather) Upkeep(s charter.Season) USD {
	return s.Terms.Upkeep(s.Now()).Percent(w.percent(commitment.HuntTheLeader, whole))
}

// ComputePercent returns what compute and models cost, in percent of their price. A Compute Storm raises it.
func (w Weather) ComputePercent() uint32 { return w.percent(commitment.ComputeStorm, whole) }

// JobCompute returns the cost of running one job.
func (w Weather) JobCompute(s charter.Season) USD {
	return s.Terms.Prices.JobCompute.Percent(w.ComputePercent())
}

// Junk returns how much of an agent's capacity a Spam Flood takes.
func (w Weather) Junk(capacity uint32) uint32 {
	return capacity * w.percent(commitment.SpamFlood, 0) / whole
}

// TurnsAway reports whether a Drought keeps a payer from the house in this tick. It follows
// from public values, so the rail knows before it takes a payment and cannot choose whom to let in.
func (w Weather) TurnsAway(s charter.Season, payer string) bool {
	lot := sha256.Sum256(binary.BigEndian.AppendUint64([]byte("gynt-drought/1\x00"+payer), uint64(s.Now())))
	return binary.BigEndian.Uint64(lot[:])%whole < uint64(w.percent(commitment.Drought, 0))
}
