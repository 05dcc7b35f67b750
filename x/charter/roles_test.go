package charter_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

func approve(house *testutil.House, by, role chartertypes.Role, address string) error {
	return house.Send(by, &chartertypes.MsgReplaceKey{Approver: house.Address(by), Role: role, Address: address, Reason: "it leaked"})
}

func TestTwoRolesReplaceAKeyInPublic(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	payment, heir := house.Sell("ann", "$0.50"), house.Key("heir")
	house.Must(approve(house, chartertypes.Runner, chartertypes.Rail, heir.Address()))
	require.Equal(t, house.Address(chartertypes.Rail), house.Snapshot().Roles.Rail, "one approval changes nothing")

	house.Must(approve(house, chartertypes.Operator, chartertypes.Rail, heir.Address()))
	entry := house.LastLogged()
	require.Equal(t, chartertypes.LogKindKeyReplaced, entry.Kind)
	require.Equal(t, []string{"rail", heir.Address(), "it leaked (approved by the runner and the operator)"},
		[]string{entry.Subject, entry.Reference, entry.Reason})
	require.ErrorIs(t, approve(house, chartertypes.Operator, chartertypes.Rail, heir.Address()), chartertypes.ErrDuplicate)

	refund := house.RefundOf(payment)
	require.ErrorIs(t, house.Send(chartertypes.Rail, refund), chartertypes.ErrWrongRole, "the old key is nobody")
	refund.Rail = heir.Address()
	house.Must(house.SendAs(heir, refund))
	require.Zero(t, house.Score())
}

func TestNoLeakedKeyOrServerTakesOverARole(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	thief, founding := house.Key("thief").Address(), house.Snapshot().Roles
	for _, by := range []chartertypes.Role{chartertypes.Runner, chartertypes.Rail, chartertypes.Judge} {
		house.Must(approve(house, by, chartertypes.Operator, thief))
	}
	for range 2 {
		house.Must(approve(house, chartertypes.Operator, chartertypes.Cosigner, thief))
	}
	house.Must(approve(house, chartertypes.Runner, chartertypes.Cosigner, house.Key("another").Address()))
	require.Equal(t, founding, house.Snapshot().Roles)

	require.ErrorIs(t, approve(house, chartertypes.Rail, chartertypes.Rail, thief), chartertypes.ErrWrongRole)
	agent := house.AgentKey(1)
	require.ErrorIs(t, house.SendAs(agent, &chartertypes.MsgReplaceKey{Approver: agent.Address(), Role: chartertypes.Rail, Address: thief, Reason: "mine"}),
		chartertypes.ErrWrongRole)
}

func TestALeakedKeysApprovalsGoWithIt(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	thief, heir := house.Key("thief").Address(), house.Key("heir").Address()
	house.Must(approve(house, chartertypes.Operator, chartertypes.Rail, thief))
	house.Must(approve(house, chartertypes.Cosigner, chartertypes.Operator, heir))
	house.Must(approve(house, chartertypes.Judge, chartertypes.Operator, heir))

	house.Must(approve(house, chartertypes.Runner, chartertypes.Rail, thief))
	require.Equal(t, house.Address(chartertypes.Rail), house.Snapshot().Roles.Rail)
	require.Equal(t, heir, house.Snapshot().Roles.Operator)
}

func TestARoleTakesOnlyAKeyThatIsNewToItsHouse(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	for _, address := range []string{house.Address(chartertypes.Judge), house.Agent(1).Address, strings.ToUpper(house.Key("heir").Address()), "nobody"} {
		require.ErrorIs(t, approve(house, chartertypes.Operator, chartertypes.Rail, address), chartertypes.ErrInvalid, address)
	}
	require.ErrorIs(t, approve(house, chartertypes.Operator, "king", house.Key("heir").Address()), chartertypes.ErrInvalid)
}
