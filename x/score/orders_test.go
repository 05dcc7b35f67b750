package score_test

import (
	"testing"

	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/cosmos/cosmos-sdk/types/query"
	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/testutil"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
)

func TestAPaymentCountsOnlyOnceItIsDelivered(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	payment := house.Pay("ann", "$0.50")
	require.Equal(t, "$0.00", house.Score().String())
	require.Equal(t, "$0.50", house.Ledger().Escrow.String())
	require.Equal(t, "$99.88", house.Balance(1))

	house.Must(house.Deliver(payment))
	require.Equal(t, "$0.50", house.Score().String())
	require.Equal(t, "$0.00", house.Ledger().Escrow.String())
	require.Equal(t, "$100.18", house.Balance(1), "the price, less $0.20 of compute")
}

func TestOnlyFiveDollarsCountPerPayerPerDay(t *testing.T) {
	house := testutil.NewHouse(t, "outlands")
	house.Sell("ann", "$4")
	second := house.Sell("ann", "$3")
	house.Sell("bob", "$3")

	require.Equal(t, "$8.00", house.Score().String())
	require.Equal(t, "$1.00", house.Receipt(second).Counted.String())
	require.Equal(t, "$2.00", house.Receipt(second).Uncounted.String())
	require.Equal(t, "$10.00", house.Wallets()[0].Earned.String(), "uncounted revenue still pays the agent")

	house.TickTo(24)
	house.Sell("ann", "$3")
	require.Equal(t, "$11.00", house.Score().String())
}

func TestAnOrderCountsAgainstTheDayOfItsPayment(t *testing.T) {
	house := testutil.NewHouse(t, "outlands")
	house.Sell("ann", "$4")
	house.TickTo(23)
	late := house.Pay("ann", "$4")
	house.Tick(1)
	house.Must(house.Deliver(late))

	require.Equal(t, "$1.00", house.Receipt(late).Counted.String())
	require.Equal(t, "$4.00", house.Receipt(house.Sell("ann", "$4")).Counted.String())
}

func TestACommitmentMayLowerThePayerCap(t *testing.T) {
	house := testutil.NewHouse(t, "outlands", func(terms *testutil.Terms) { terms.Score.PayerCap = testutil.Dollars("$2") })
	house.Sell("ann", "$4")
	require.Equal(t, "$2.00", house.Score().String())
}

func TestARetryHasOneEffect(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	order := house.Order("ann", "$0.50")
	house.Must(house.Send(chartertypes.Rail, order))
	require.ErrorIs(t, house.Send(chartertypes.Rail, order), chartertypes.ErrDuplicate)
	house.Must(house.Deliver(order.PaymentID))
	require.ErrorIs(t, house.Deliver(order.PaymentID), chartertypes.ErrDuplicate)

	order.Payer = testutil.Hash("bob")
	require.ErrorIs(t, house.Send(chartertypes.Rail, order), scoretypes.ErrIDTaken)
	require.Len(t, house.Receipts(), 1)
	require.Equal(t, "$0.50", house.Score().String())
}

func TestOnlyTheRailReportsMoney(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	payment := house.Pay("ann", "$0.50")
	for _, key := range []client.Key{house.Key("operator"), house.Key("runner"), house.Key("judge"), house.Key("cosigner"), house.AgentKey(1)} {
		order, refund := house.Order("ann", "$0.50"), house.RefundOf(payment)
		order.Rail, refund.Rail = key.Address(), key.Address()
		deliver := &scoretypes.MsgDeliver{Rail: key.Address(), PaymentID: payment, ResultSHA256: testutil.Hash("result")}
		for _, msg := range []sdk.Msg{order, deliver, refund} {
			require.ErrorIs(t, house.SendAs(key, msg), chartertypes.ErrWrongRole)
		}
	}
	require.Equal(t, scoretypes.StatusPaid, house.Receipt(payment).Status)
}

func TestTheCustomerPaysTheListedPrice(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	for _, price := range []string{"$0.49", "$5"} {
		err := house.Send(chartertypes.Rail, house.Order("ann", price))
		require.ErrorIs(t, err, agenttypes.ErrNoSeller)
		require.ErrorContains(t, err, "no agent sells csv-to-json at $")
	}
	require.Empty(t, house.Receipts())
}

func TestOrdersGoRoundTheFreeAgents(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Clone(1, "$1")
	house.Clone(1, "$1")

	var sellers []chartertypes.AgentID
	for range 6 {
		sellers = append(sellers, house.Receipt(house.Pay("ann", "$0.50")).Agent)
	}
	require.Equal(t, []chartertypes.AgentID{1, 2, 3, 1, 2, 3}, sellers)
	require.ErrorContains(t, house.Send(chartertypes.Rail, house.Order("ann", "$0.50")), "busy")

	house.Tick(1)
	require.EqualValues(t, 1, house.Receipt(house.Pay("ann", "$0.50")).Agent)
}

func TestAnInsiderIsRefused(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Must(house.Send(chartertypes.Rail, &scoretypes.MsgBarPayer{
		Rail: house.Address(chartertypes.Rail), Payer: testutil.Hash("the operator"), Cause: scoretypes.BarCauseInsider,
	}))
	require.ErrorIs(t, house.Send(chartertypes.Rail, house.Order("the operator", "$0.50")), scoretypes.ErrBarred)
}

func TestPersonalDataHasNoPlaceInAnOrder(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	for field, spoil := range map[string]func(*scoretypes.MsgPay){
		"payer":      func(m *scoretypes.MsgPay) { m.Payer = "someone@example.com" },
		"payment_id": func(m *scoretypes.MsgPay) { m.PaymentID = "someone@example.com" },
		"amount":     func(m *scoretypes.MsgPay) { m.Amount = -1 },
	} {
		order := house.Order("ann", "$0.50")
		spoil(order)
		err := house.Send(chartertypes.Rail, order)
		require.ErrorIs(t, err, chartertypes.ErrInvalid)
		require.ErrorContains(t, err, field)
	}
}

func TestALongListIsWhole(t *testing.T) {
	house := testutil.NewHouse(t, "hive", func(terms *testutil.Terms) { terms.Start.Capacity = 600 })
	for range 2 {
		var orders []sdk.Msg
		for range 600 {
			orders = append(orders, house.Order("ann", "$0.50"))
		}
		house.Must(house.Send(chartertypes.Rail, orders...))
		house.Tick(1)
	}
	receipts := house.Receipts()
	require.Len(t, receipts, 1200)
	require.EqualValues(t, 1200, receipts[1199].ID)

	page, err := scoretypes.NewQueryClient(house.View()).Receipts(t.Context(), &scoretypes.QueryReceiptsRequest{Pagination: &query.PageRequest{Limit: 1 << 40}})
	require.NoError(t, err)
	require.Len(t, page.Receipts, 1000, "one page is bounded")
	require.NotEmpty(t, page.Pagination.NextKey)
}
