package season_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

func TestAStageEventIsAnnouncedSixHoursAheadAndOnlyPublished(t *testing.T) {
	house := testutil.NewHouse(t, "hive")
	announce := func(day, hour uint32) error {
		event := seasontypes.StageEvent{Reference: "final", Day: day, Hour: hour, Title: "The final"}
		return house.Send(chartertypes.Operator, &seasontypes.MsgAnnounce{Operator: house.Address(chartertypes.Operator), Event: event})
	}
	require.ErrorContains(t, announce(0, 5), "at least 6 hours ahead")
	require.ErrorContains(t, announce(14, 0), "within the season")
	before := house.Snapshot().Members
	house.Must(announce(0, 6))
	require.Equal(t, "The final", house.LastLogged().Reason)
	require.Equal(t, before, house.Snapshot().Members)
	require.ErrorIs(t, announce(0, 6), chartertypes.ErrDuplicate)
	require.ErrorContains(t, announce(1, 0), `is "The final"`, "it cannot be moved")
}
