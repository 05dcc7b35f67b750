package season_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

func claimsTo(house *testutil.House, title seasontypes.Title) []seasontypes.Claim {
	return slices.DeleteFunc(house.Claims(), func(c seasontypes.Claim) bool { return c.Title != title })
}

func TestLongestLifeLeavesOutFrozenTime(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	child := house.Clone(1, "$5")
	house.Must(house.Freeze(chartertypes.ScopeAgent, 1))
	house.Tick(1)
	house.Must(house.Unfreeze(chartertypes.ScopeAgent, 1))
	house.Tick(3)
	require.Len(t, claimsTo(house, seasontypes.TitleLongestLife), 2, "level on ticks and on earnings")

	house.Sell("ann", "$0.50")
	require.Equal(t, []seasontypes.Claim{{Title: seasontypes.TitleLongestLife, Agent: 1, Ticks: 4, Amount: testutil.Dollars("$0.50")}},
		claimsTo(house, seasontypes.TitleLongestLife))
	house.Must(house.Kill(1))
	house.Tick(1)
	require.Equal(t, child, claimsTo(house, seasontypes.TitleLongestLife)[0].Agent)
}

func TestGreatestDynastyGoesToACloneAndCountsItsDescendants(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Sell("ann", "$0.50")
	require.Empty(t, claimsTo(house, seasontypes.TitleGreatestDynasty), "a title that nobody earned is not given")

	house.Clone(1, "$5")
	house.Clone(2, "$2")
	house.Clone(1, "$1") // 1 → 2 → 3, and 1 → 4
	for range 4 {
		house.Sell("bob", "$0.50")
	}
	require.Equal(t, []seasontypes.Claim{{Title: seasontypes.TitleGreatestDynasty, Agent: 2, Amount: testutil.Dollars("$1")}},
		claimsTo(house, seasontypes.TitleGreatestDynasty))
}

func TestBestComebackIsTheRiseAfterAFall(t *testing.T) {
	house := testutil.NewHouse(t, "outlands", testutil.Balance("$3.12"))
	house.Sell("ann", "$0.50") // 3.30, and never yet below a day's upkeep of 2.88
	require.Empty(t, claimsTo(house, seasontypes.TitleBestComeback))

	house.Tick(10)          // 2.10
	house.Sell("bob", "$4") // 5.90
	house.Tick(5)
	require.Equal(t, "$3.80", claimsTo(house, seasontypes.TitleBestComeback)[0].Amount.String())
}

func TestTheToolmakerIsTheAuthorWithTheMostPayersWhoeverServedThem(t *testing.T) {
	house := testutil.NewHouse(t, "outlands")
	count := house.Build(1, "count")
	require.Empty(t, claimsTo(house, seasontypes.TitleToolmaker))
	child := house.Clone(1, "$9")
	sum := house.Build(child, "sum")
	for _, payer := range []string{"ann", "bob", "cat"} {
		house.Tick(1)
		house.Must(house.SellBuild(payer, "count", count))
		house.Must(house.SellBuild("ann", "sum", sum))
	}
	house.Refund(house.Receipts()[0].PaymentID)
	require.Equal(t, []seasontypes.Claim{{Title: seasontypes.TitleToolmaker, Agent: 1, Payers: 2}}, claimsTo(house, seasontypes.TitleToolmaker))
}

func TestBeingBornPoorIsNotAFall(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	child := house.Clone(1, "$0.50")
	house.Do(1, agenttypes.Decision{Action: "trade", To: child, Amount: testutil.Dollars("$5")})
	require.Empty(t, claimsTo(house, seasontypes.TitleBestComeback))
}
