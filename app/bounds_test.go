package app_test

import (
	"bytes"
	"testing"
	"time"

	abci "github.com/cometbft/cometbft/abci/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/testutil"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

func TestATicksWorkDoesNotGrowWithHistory(t *testing.T) {
	// operations counts what the store does for a tick that ends a day, after so many orders, refunds and deaths.
	operations := func(orders, deaths int) int {
		house := testutil.NewHouse(t, "hive", func(terms *testutil.Terms) { terms.Start.Capacity = 1000 })
		for range orders {
			house.Refund(house.Sell("ann", "$0.50"))
		}
		for range deaths {
			house.Must(house.Kill(house.Clone(1, "$0.50")))
		}
		house.TickTo(47)
		tick := signed(t, house, house.Key("runner"), []sdk.Msg{&seasontypes.MsgTick{Runner: house.Address(chartertypes.Runner), Tick: 48}})

		var trace bytes.Buffer
		house.Chain.App().SetCommitMultiStoreTracer(&trace)
		results, err := house.Chain.Commit(time.Time{}, tick...)
		require.NoError(t, err)
		require.True(t, results[0].IsOK(), results[0].Log)
		return bytes.Count(trace.Bytes(), []byte("\n"))
	}
	young := operations(1, 1)
	require.Positive(t, young)
	require.Equal(t, young, operations(60, 8))
}

func TestValidatorsVoteAgainstABlockThatNoMempoolCouldHold(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	accepted := func(txs [][]byte) bool {
		res, err := house.Chain.App().ProcessProposal(&abci.RequestProcessProposal{Height: house.View().Height() + 1, Txs: txs})
		require.NoError(t, err)
		return res.IsAccepted()
	}
	require.True(t, accepted(make([][]byte, app.MaxBlockMessages)))
	require.False(t, accepted(make([][]byte, app.MaxBlockMessages+1)))
	require.False(t, accepted([][]byte{make([]byte, 1<<20+1)}))
}
