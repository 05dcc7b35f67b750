package season_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

func TestADisputeAndItsOutcomeArePublishedEvenAfterTheEnd(t *testing.T) {
	house := testutil.NewHouse(t, "hive", testutil.Days(1))
	house.Sell("ann", "$0.50")
	house.TickTo(24)
	operator := house.Address(chartertypes.Operator)
	dispute := seasontypes.MsgDispute{Operator: operator, Reference: "d-1", Matter: seasontypes.MatterReceipt, Record: 1, Claim: "it never arrived"}
	outcome := seasontypes.MsgResolve{Operator: operator, Reference: "d-1", Ruling: seasontypes.RulingUpheld, Reason: "the hash differs"}
	require.ErrorIs(t, house.Send(chartertypes.Operator, &outcome), chartertypes.ErrNotFound)

	house.Must(house.Send(chartertypes.Operator, &dispute))
	house.Must(house.Send(chartertypes.Operator, &outcome))
	var told []string
	for _, e := range house.Log()[2:] {
		told = append(told, strings.Join([]string{chartertypes.Name(e.Kind), e.Subject, e.Reference, e.Reason}, "|"))
	}
	require.Equal(t, []string{"dispute|receipt 1|d-1|it never arrived", "dispute_upheld|receipt 1|d-1|the hash differs"}, told)
	require.Equal(t, "$0.50", house.Score().String(), "a ruling moves no money")

	// A retry is harmless, and the record is never rewritten.
	require.ErrorIs(t, house.Send(chartertypes.Operator, &dispute), chartertypes.ErrDuplicate)
	require.ErrorIs(t, house.Send(chartertypes.Operator, &outcome), chartertypes.ErrDuplicate)
	dispute.Claim, outcome.Ruling = "something milder", seasontypes.RulingRejected
	require.ErrorIs(t, house.Send(chartertypes.Operator, &dispute), seasontypes.ErrOnRecord)
	require.ErrorIs(t, house.Send(chartertypes.Operator, &outcome), seasontypes.ErrOnRecord)
}

func TestADisputeNamesARecordThatExists(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	house.Must(house.Freeze(chartertypes.ScopeHouse, 0))
	for i, c := range []struct {
		matter seasontypes.Matter
		record uint64
		want   error
	}{
		{seasontypes.MatterScore, 0, nil},
		{seasontypes.MatterKillSwitch, 2, nil},
		{seasontypes.MatterKillSwitch, 1, chartertypes.ErrInvalid}, // the reveal
		{seasontypes.MatterKillSwitch, 99, chartertypes.ErrNotFound},
		{seasontypes.MatterReceipt, 1, chartertypes.ErrNotFound},
		{seasontypes.MatterReceipt, 0, chartertypes.ErrInvalid},
		{seasontypes.MatterDraw, 1, chartertypes.ErrInvalid},
	} {
		require.ErrorIs(t, house.Send(chartertypes.Operator, &seasontypes.MsgDispute{
			Operator: house.Address(chartertypes.Operator), Reference: fmt.Sprint("d-", i), Matter: c.matter, Record: c.record, Claim: "unfair",
		}), c.want, i)
	}
}

func TestAWrongLabelIsCorrectedInPublic(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	correction := &seasontypes.MsgCorrect{
		Operator: house.Address(chartertypes.Operator), Reference: "c-1", Figure: "the total in the newsletter",
		Was: seasontypes.LabelLive, Is: seasontypes.LabelSimulated, Reason: "it came from a rehearsal",
	}
	house.Must(house.Send(chartertypes.Operator, correction))

	entry := house.LastLogged()
	require.Equal(t, chartertypes.LogKindCorrection, entry.Kind)
	require.Equal(t, "the total in the newsletter: it was labelled live, and is simulated: it came from a rehearsal", entry.Subject+": "+entry.Reason)
	require.ErrorIs(t, house.Send(chartertypes.Operator, correction), chartertypes.ErrDuplicate)
	correction.Is = correction.Was
	require.ErrorIs(t, house.Send(chartertypes.Operator, correction), chartertypes.ErrInvalid)
}
