package cabinet

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/league/internal/game"
)

const energy, finance, media, supply, defense, civil = 0, 1, 2, 3, 4, 5

// heatWave returns a new cabinet whose power is about to lose 20, and whose welfare 12.
func heatWave() *state {
	s, _ := setup(game.Seed{}).(*state)
	s.crisis = &crises[0]
	return s
}

// play resolves a round, in which the seats that are not named take their default.
func play(s *state, moves map[game.Seat]move) *state {
	actions := make([]game.Action, seats)
	for seat := range game.Seat(seats) {
		if actions[seat] = s.Legal(seat)[0]; moves[seat].intensity > 0 {
			actions[seat] = moves[seat].action(seat)
		}
	}
	next, _ := s.Resolve(actions).(*state)
	return next
}

func TestTheDefaultRepairsALittleAndEarnsOnlyInACrisis(t *testing.T) {
	s := play(heatWave(), nil)
	require.Equal(t, table{33, 53, 53, 53, 53, 41}, s.gauges)
	require.Equal(t, table{1, 0, 0, 0, 0, 1}, s.influence)
}

func TestAJointOperationPaysTwoAndASecondAiderSpoilsIt(t *testing.T) {
	moves := map[game.Seat]move{energy: {repair, 3, energy}, media: {aid, 2, energy}}
	s := play(heatWave(), moves)
	require.Equal(t, 50-20+12-1+6+6, s.gauges[energy])
	require.Equal(t, []int{3 + 6, -2 + 6}, []int{s.influence[energy], s.influence[media]})

	moves[defense] = move{aid, 1, energy}
	s = play(heatWave(), moves)
	require.Equal(t, []int{3, -2}, []int{s.influence[energy], s.influence[media]})
}

func TestACartelIsExactlyTwo(t *testing.T) {
	moves := map[game.Seat]move{finance: {grab, 3, supply}, defense: {grab, 2, supply}}
	s := play(heatWave(), moves)
	require.Equal(t, []int{4 + 2, 3 + 2}, []int{s.influence[finance], s.influence[defense]})
	moves[media] = move{grab, 1, supply}
	require.Equal(t, 4, play(heatWave(), moves).influence[finance])
}

func TestAFallenCabinetHasNoWinnerAndRanksTheWorstLast(t *testing.T) {
	s := heatWave()
	s.gauges[energy] = 30
	result := play(s, map[game.Seat]move{finance: {grab, 3, energy}, media: {grab, 2, energy}}).Result()
	require.True(t, result.Collapsed)
	require.Equal(t, []int{1, 6, 5, 1, 1, 4}, result.Ranks, "Civil's repair drained the gauge that fell")
	require.Zero(t, result.Share(energy))
}

func TestAnObjectiveCountsAtTheEndAndATieSplitsTheWin(t *testing.T) {
	s := heatWave()
	s.over, s.gauges, s.influence = true, table{56, 55, 34, 35, 50, 50}, table{0, 0, 0, 0, 1, 1}
	s.objectives = [seats]objective{{above, finance}, {above, energy}, {below, supply}, {below, media}, {ahead, civil}, {ahead, defense}}
	require.Equal(t, []int{0, 8, 0, 8, 1, 1}, s.Result().Scores)
	require.InDelta(t, 0.5, s.Result().Share(finance), 0)
}

func TestAViewHoldsNothingOfTheDeckOrOfAnotherSeatsObjective(t *testing.T) {
	one := heatWave()
	other, _ := setup(game.Seed{1}).(*state)
	other.crisis, other.objectives[media] = one.crisis, one.objectives[media]
	require.NotEqual(t, one.objectives, other.objectives)
	for _, seat := range []game.Seat{game.Everyone, media} {
		require.Equal(t, one.Observe(seat), other.Observe(seat))
	}
}
