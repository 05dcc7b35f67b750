package rating_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/league/internal/rating"
)

// The expected values are those of openskill.js 5.0.1, with tau at 25/300.
func TestRatingsAgreeWithOpenSkill(t *testing.T) {
	before := []rating.Rating{rating.New(), {Mu: 31.5, Sigma: 4}, {Mu: 18, Sigma: 6.5}, {Mu: 27, Sigma: 2}, {Mu: 22, Sigma: 8}}
	for ranks, want := range map[[5]int][5][2]float64{
		{1, 2, 3, 4, 5}: {{28.320796, 8.253243}, {31.834720, 3.989096}, {19.151572, 6.418040}, {26.880916, 2.000279}, {17.759037, 7.664888}},
		{2, 5, 1, 2, 4}: {{25.323225, 8.163200}, {30.301487, 3.983071}, {20.188590, 6.479316}, {27.005944, 2.001124}, {23.084581, 7.772308}},
	} {
		for i, got := range rating.Rate(before, ranks[:]) {
			require.InDeltaSlice(t, want[i][:], []float64{got.Mu, got.Sigma}, 1e-6)
		}
	}
}
