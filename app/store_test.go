package app_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"cosmossdk.io/store/rootmulti"
	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	"github.com/genesis-arena/gynt/x/score"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
)

// What this guards against is too brief to be met by chance, so it is `make race` that fails.
func TestSimulationsBesideBlocksChangeNothing(t *testing.T) {
	quiet, asked := testutil.NewHouse(t, "hive"), testutil.NewHouse(t, "hive")
	tx := signed(t, asked, asked.AgentKey(1), waitBy(asked.AgentKey(1)))[0]
	ctx, stop := context.WithCancel(t.Context())
	var simulating sync.WaitGroup
	defer simulating.Wait()
	defer stop()
	simulating.Go(func() {
		for ctx.Err() == nil {
			_, _, _ = asked.Chain.App().Simulate(tx)
		}
	})
	for i := range 20 {
		for _, house := range []*testutil.House{quiet, asked} {
			house.Sell(fmt.Sprint("payer-", i), "$0.50")
			house.Tick(1)
		}
	}
	require.Equal(t, "$10.00", asked.Score().String())
	require.Equal(t, quiet.Standing(), asked.Standing())
}

func TestAQueryKeepsItsBlocksStateWhileOthersAreCommitted(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Sell("ann", "$0.50")
	application := house.Chain.App()
	receipts := func(ctx sdk.Context) (count int) {
		store := ctx.KVStore(application.CommitMultiStore().(*rootmulti.Store).StoreKeysByName()[scoretypes.ModuleName])
		for store.Has(score.ReceiptKey(uint64(count + 1))) {
			count++
		}
		return count
	}
	before, err := application.CreateQueryContext(0, false)
	require.NoError(t, err)
	house.Sell("bob", "$0.50")
	after, err := application.CreateQueryContext(0, false)
	require.NoError(t, err)
	require.Equal(t, []int{2, 1}, []int{receipts(after), receipts(before)})
}
