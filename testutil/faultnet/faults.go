package faultnet

import "github.com/genesis-arena/gynt/internal/chance"

// Fault is something that goes wrong.
type Fault string

// The faults of a chain, and of whatever is called over a network.
const (
	RequestIsLost    Fault = "a request is lost"
	AnswerIsLost     Fault = "an answer is lost"
	CallerIsKilled   Fault = "the caller is killed"
	QueryFails       Fault = "a query fails"
	TxIsDelayed      Fault = "a transaction arrives late"
	TxIsRepeated     Fault = "a transaction arrives again"
	TxIsDropped      Fault = "a transaction is taken, and dropped"
	ProposerStalls   Fault = "proposers leave the mempool alone"
	ProposerRepeats  Fault = "a proposer repeats transactions"
	BlockIsCutShort  Fault = "a block is cut short"
	NodeRestarts     Fault = "the node restarts"
	NodeDiesInABlock Fault = "the node dies before a commit"
)

// All returns every fault.
func All() []Fault {
	return []Fault{
		RequestIsLost, AnswerIsLost, CallerIsKilled, QueryFails, TxIsDelayed, TxIsRepeated, TxIsDropped,
		ProposerStalls, ProposerRepeats, BlockIsCutShort, NodeRestarts, NodeDiesInABlock,
	}
}

// Faults decides when each strikes. It is not safe for concurrent use, since the order of its questions has to repeat.
type Faults struct {
	Dice chance.Dice
	// Struck counts them.
	Struck map[Fault]int

	perThousand map[Fault]int
}

// NewFaults gives each fault odds of its own, and some none: one that is common can hide what another does by itself.
func NewFaults(dice chance.Dice) *Faults {
	f := &Faults{Dice: dice, Struck: map[Fault]int{}, perThousand: map[Fault]int{}}
	for _, fault := range All() {
		f.perThousand[fault] = chance.Pick(dice, []int{0, 10, 30, 100})
	}
	// These have many more chances than the rest.
	for _, fault := range []Fault{QueryFails, NodeRestarts, NodeDiesInABlock, CallerIsKilled} {
		f.perThousand[fault] /= 5
	}
	return f
}

// Strikes reports whether a fault happens this time.
func (f *Faults) Strikes(fault Fault) bool {
	const thousand = 1000
	strikes := f.Dice.Odds(f.perThousand[fault], thousand)
	if strikes {
		f.Struck[fault]++
	}
	return strikes
}

// End stops all faults.
func (f *Faults) End() { clear(f.perThousand) }
