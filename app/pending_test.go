package app_test

import (
	"testing"

	abci "github.com/cometbft/cometbft/abci/types"
	cmttypes "github.com/cometbft/cometbft/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
	sdkerrors "github.com/cosmos/cosmos-sdk/types/errors"
	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
)

var outOfTurn = sdkerrors.ErrWrongSequence.ABCICode()

// codes returns what the mempool's check says of each transaction in turn.
func codes(t *testing.T, house *testutil.House, kind abci.CheckTxType, txs ...cmttypes.Tx) (all []uint32) {
	t.Helper()
	for _, tx := range txs {
		checked, err := house.Chain.App().CheckTx(&abci.RequestCheckTx{Tx: tx, Type: kind})
		require.NoError(t, err)
		all = append(all, checked.Code)
	}
	return all
}

func threeOrders(t *testing.T, house *testutil.House) (first, second, third cmttypes.Tx) {
	t.Helper()
	order := func(payer string) []sdk.Msg { return []sdk.Msg{house.Order(payer, "$0.50")} }
	txs := signed(t, house, house.Key("rail"), order("ann"), order("bob"), order("cy"))
	return txs[0], txs[1], txs[2]
}

func TestTheMempoolTakesASignersTransactionsInTurnAndOnce(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	first, second, third := threeOrders(t, house)
	require.Equal(t, []uint32{outOfTurn, 0, outOfTurn, outOfTurn, 0, 0},
		codes(t, house, abci.CheckTxType_New, second, first, first, third, second, third))
}

func TestARecheckStartsFromWhatTheBlockTook(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	first, second, third := threeOrders(t, house)
	require.Equal(t, []uint32{0, 0}, codes(t, house, abci.CheckTxType_New, first, second))

	taken := inBlock(t, house, first)[0]
	require.True(t, taken.IsOK(), taken.Log)
	require.Equal(t, []uint32{outOfTurn, 0}, codes(t, house, abci.CheckTxType_Recheck, first, second))
	require.Equal(t, []uint32{0}, codes(t, house, abci.CheckTxType_New, third))
}

func TestASignersFirstTransactionSurvivesARecheck(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	agent := house.AgentKey(1)
	txs := signed(t, house, agent, waitBy(agent), waitBy(agent))
	require.Equal(t, []uint32{0}, codes(t, house, abci.CheckTxType_New, txs[0]))

	inBlock(t, house) // The chain still has no key for the agent.
	require.Equal(t, []uint32{0, 0}, codes(t, house, abci.CheckTxType_Recheck, txs...))
}

func TestASimulationFollowsTheMempoolAndTakesNoTurnInIt(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	first, second, _ := threeOrders(t, house)
	require.Equal(t, []uint32{0}, codes(t, house, abci.CheckTxType_New, first))

	_, _, err := house.Chain.App().Simulate(second)
	require.NoError(t, err)
	require.Equal(t, []uint32{0}, codes(t, house, abci.CheckTxType_New, second))
}

func TestAForgeryTakesNoTurnInTheMempool(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	agent := house.AgentKey(1)
	for name, tx := range forgeries(t, house) {
		require.NotEqual(t, []uint32{0}, codes(t, house, abci.CheckTxType_New, tx), name)
	}
	require.Equal(t, []uint32{0}, codes(t, house, abci.CheckTxType_New, signed(t, house, agent, waitBy(agent))...))
}
