package season_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

var wait = agenttypes.Decision{Action: agenttypes.ActionWait}

func frozen(house *testutil.House) (ids []chartertypes.AgentID) {
	for _, agent := range house.Agents() {
		if agent.Frozen() {
			ids = append(ids, agent.ID)
		}
	}
	return ids
}

func TestAFrozenAgentCannotActSellOrReceiveAndIsNotBilled(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	child := house.Clone(1, "$2")
	open := house.Pay("ann", "$0.50")
	balance := house.Balance(1)
	house.Must(house.Freeze(chartertypes.ScopeAgent, 1))
	require.Equal(t, scoretypes.StatusRefunded, house.Receipt(open).Status)

	house.Tick(3)
	require.ErrorIs(t, house.TryDecide(1, wait), agenttypes.ErrFrozen)
	require.Equal(t, "4.5", house.Decide(child, agenttypes.Decision{Action: "trade", To: 1, Amount: 1}).Rule)
	require.Equal(t, child, house.Receipt(house.Pay("ann", "$0.50")).Agent)
	require.Equal(t, child, house.Receipt(house.Pay("ann", "$0.50")).Agent)
	require.Equal(t, balance, house.Balance(1))

	house.Must(house.Unfreeze(chartertypes.ScopeAgent, 1))
	house.Do(1, wait)
}

func TestFreezesStackAndAreLiftedOneByOne(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Clone(1, "$5")
	house.Clone(2, "$2")
	house.Clone(1, "$1") // 1 → 2 → 3, and 1 → 4

	house.Must(house.Freeze(chartertypes.ScopeDynasty, 2))
	require.Equal(t, []chartertypes.AgentID{2, 3}, frozen(house))
	require.ErrorIs(t, house.Freeze(chartertypes.ScopeDynasty, 2), chartertypes.ErrDuplicate)
	house.Must(house.Freeze(chartertypes.ScopeAgent, 3))
	house.Must(house.Freeze(chartertypes.ScopeHouse, 0))
	require.Equal(t, []chartertypes.AgentID{1, 2, 3, 4}, frozen(house))

	house.Must(house.Unfreeze(chartertypes.ScopeHouse, 0))
	require.Equal(t, []chartertypes.AgentID{2, 3}, frozen(house))
	require.ErrorIs(t, house.Unfreeze(chartertypes.ScopeAgent, 2), chartertypes.ErrNotFound)
	house.Must(house.Kill(2))
	house.Must(house.Unfreeze(chartertypes.ScopeDynasty, 2))
	require.Equal(t, []chartertypes.AgentID{3}, frozen(house))
	house.Must(house.Unfreeze(chartertypes.ScopeAgent, 3))
	require.Empty(t, frozen(house))
}

func TestEveryUseOfTheKillSwitchIsPublished(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.TickTo(5)
	house.Must(house.Freeze(chartertypes.ScopeDynasty, 1))
	height := house.Chain.App().LastBlockHeight()
	house.Must(house.Unfreeze(chartertypes.ScopeDynasty, 1))
	house.Must(house.Kill(1))

	breach, dynasty := chartertypes.CauseWallBreach, chartertypes.ScopeDynasty
	require.Equal(t, []chartertypes.LogEntry{
		{ID: 2, Tick: 5, Height: height, Kind: chartertypes.LogKindFreeze, Cause: breach, Scope: dynasty, Agent: 1, Reason: "it probed the wall"},
		{ID: 3, Tick: 5, Height: height + 1, Kind: chartertypes.LogKindUnfreeze, Cause: breach, Scope: dynasty, Agent: 1, Reason: "cured"},
		{
			ID: 4, Tick: 5, Height: height + 2, Kind: chartertypes.LogKindKill, Cause: chartertypes.CauseCustomerHarm,
			Scope: chartertypes.ScopeAgent, Agent: 1, Reason: "it faked a result",
		},
	}, house.Log()[1:])
}

func TestTheKillSwitchNeedsTheOperatorACauseAndAReason(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	kill := func(role chartertypes.Role, agent chartertypes.AgentID, cause chartertypes.Cause, reason string) error {
		return house.Send(role, &seasontypes.MsgKill{Operator: house.Address(role), Agent: agent, Cause: cause, Reason: reason})
	}
	require.ErrorIs(t, kill(chartertypes.Runner, 1, chartertypes.CauseWallBreach, "why"), chartertypes.ErrWrongRole)
	require.ErrorContains(t, kill(chartertypes.Operator, 1, 0, "it is winning"), "cause must be one of: wall_breach, provider_or_law")
	require.ErrorContains(t, kill(chartertypes.Operator, 1, 5, "it is winning"), "cause must be one of")
	require.ErrorContains(t, kill(chartertypes.Operator, 1, chartertypes.CauseWallBreach, " "), "a reason is required")
	require.ErrorContains(t, kill(chartertypes.Operator, 9, chartertypes.CauseWallBreach, "why"), "there is no agent 9")
	require.False(t, house.Agent(1).Dead())
	require.Len(t, house.Log(), 1)
}

func TestAKillIsFinal(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	open := house.Pay("ann", "$0.50")
	house.Must(house.Kill(1))

	require.Equal(t, agenttypes.DeathKillSwitch, house.Agent(1).Fossil.Cause)
	require.Equal(t, scoretypes.StatusRefunded, house.Receipt(open).Status)
	require.ErrorIs(t, house.Kill(1), agenttypes.ErrDead)
	require.ErrorIs(t, house.Freeze(chartertypes.ScopeAgent, 1), agenttypes.ErrDead)
}
