package memtree

import (
	"testing"

	"cosmossdk.io/log"
	"cosmossdk.io/store/iavl"
	"cosmossdk.io/store/metrics"
	storetypes "cosmossdk.io/store/types"
	dbm "github.com/cosmos/cosmos-db"
	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/internal/chance"
)

func entries(it storetypes.Iterator) (all []string) {
	defer it.Close()
	for ; it.Valid(); it.Next() {
		all = append(all, string(it.Key())+"="+string(it.Value()))
	}
	return all
}

func TestATreeAnswersAndHashesAsIAVLDoes(t *testing.T) {
	for seed := range chance.Seed(30) {
		dice := seed.Dice("writes")
		// Few letters make many writes meet, and many letters make a deep tree.
		letters, removals := dice.Between(1, 9), uint32(dice.Between(10, 60))
		word := func(least int) []byte {
			text := make([]byte, dice.Between(least, 3))
			for i := range text {
				text[i] = byte(dice.Below(letters) * 31)
			}
			return text
		}
		bound := func() []byte { return chance.Pick(dice, [][]byte{nil, word(1), word(1)}) }
		theirs, err := iavl.LoadStoreWithOpts(
			dbm.NewMemDB(), log.NewNopLogger(), storetypes.NewKVStoreKey("s"), storetypes.CommitID{}, 0, 0, true, metrics.NewNoOpMetrics())
		require.NoError(t, err)
		ours := new(store)

		for range 40 {
			for range dice.Below(30) {
				key, value, remove := word(1), word(0), dice.Percent(removals)
				require.Equal(t, theirs.Has(key), ours.Has(key), "seed %d", seed)
				require.Equal(t, string(theirs.Get(key)), string(ours.Get(key)), "seed %d", seed)
				for _, s := range []storetypes.KVStore{theirs, ours} {
					if remove {
						s.Delete(key)
					} else {
						s.Set(key, value)
					}
				}
			}
			require.Equal(t, theirs.WorkingHash(), ours.WorkingHash(), "seed %d", seed)
			require.Equal(t, theirs.Commit(), ours.Commit(), "seed %d", seed)
			start, end := bound(), bound()
			require.Equal(t, entries(theirs.Iterator(start, end)), entries(ours.Iterator(start, end)), "seed %d", seed)
			require.Equal(t, entries(theirs.ReverseIterator(start, end)), entries(ours.ReverseIterator(start, end)), "seed %d", seed)
		}
	}
}
