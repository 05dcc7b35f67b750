package wallet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	wallettypes "github.com/genesis-arena/gynt/x/wallet/types"
)

func payout(amount string) agenttypes.Decision {
	return agenttypes.Decision{Action: agenttypes.ActionPayout, Payee: "open-source-fund", Amount: testutil.Dollars(amount)}
}

func sign(house *testutil.House, role chartertypes.Role, id uint64) error {
	return house.Send(role, &wallettypes.MsgSignPayout{Cosigner: house.Address(role), ID: id})
}

func statuses(house *testutil.House) []string {
	var names []string
	for _, p := range house.Payouts() {
		names = append(names, chartertypes.Name(p.Status))
	}
	return names
}

func TestAboveTheHousesCapAPersonSigns(t *testing.T) {
	house := testutil.NewHouse(t, "hive") // payout cap $2
	child := house.Clone(1, "$5")
	house.Do(1, payout("$1.50"))
	house.Do(child, payout("$0.51"))
	house.Do(child, payout("$0.50"))
	require.Equal(t, []string{"paid", "held", "paid"}, statuses(house))
	require.Equal(t, "$2.00", house.Ledger().Payouts.String())

	for _, role := range []chartertypes.Role{chartertypes.Operator, chartertypes.Runner, chartertypes.Rail, chartertypes.Judge} {
		require.ErrorIs(t, sign(house, role, 2), chartertypes.ErrWrongRole)
	}
	house.Must(sign(house, chartertypes.Cosigner, 2))
	require.Equal(t, "$2.51", house.Ledger().Payouts.String())
	require.ErrorIs(t, sign(house, chartertypes.Cosigner, 2), chartertypes.ErrDuplicate)
	require.ErrorIs(t, sign(house, chartertypes.Cosigner, 1), wallettypes.ErrNotHeld)
	require.ErrorIs(t, sign(house, chartertypes.Cosigner, 9), chartertypes.ErrNotFound)

	house.TickTo(24)
	house.Do(1, payout("$2"))
	require.Equal(t, "paid", statuses(house)[3], "the cap resets with the day")
}

func TestADeclinedPayoutGoesBack(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Do(1, payout("$30"))
	require.Equal(t, "$69.88", house.Balance(1))

	house.Must(house.Send(chartertypes.Cosigner, &wallettypes.MsgDeclinePayout{Cosigner: house.Address(chartertypes.Cosigner), ID: 1}))
	require.Equal(t, "$99.88", house.Balance(1))
	require.ErrorIs(t, sign(house, chartertypes.Cosigner, 1), wallettypes.ErrNotHeld)
}

func TestAnUnsignedPayoutExpires(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Do(1, payout("$30"))
	house.TickTo(23)
	require.Equal(t, []string{"held"}, statuses(house))
	house.Tick(1)
	require.Equal(t, []string{"expired"}, statuses(house))
	require.Equal(t, "$97.00", house.Balance(1), "all but 25 ticks of upkeep")
}

func TestAFrozenAgentsPayoutCannotBeSigned(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Do(1, payout("$30"))
	house.Must(house.Freeze(chartertypes.ScopeAgent, 1))
	require.ErrorIs(t, sign(house, chartertypes.Cosigner, 1), wallettypes.ErrFrozen)
	house.Must(house.Unfreeze(chartertypes.ScopeAgent, 1))
	house.Must(sign(house, chartertypes.Cosigner, 1))
}

func TestDeathCancelsHeldPayoutsAndBurnsThem(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Do(1, payout("$99.80"))
	house.Tick(1)
	require.Equal(t, []string{"cancelled"}, statuses(house))
	require.Equal(t, "$99.88", house.Ledger().Burnt.String())
}
