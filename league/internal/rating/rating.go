// Package rating is the Plackett-Luce model of Weng and Lin (2011), with OpenSkill's constants, for players who play alone.
package rating

import "math"

const (
	mean = 25.0
	// beta is the spread of one performance, tau what doubt grows by between matches, and kappa the least share of it that a match leaves.
	beta, tau, kappa = mean / 6, mean / 300, 0.0001
	// caution is how many deviations below the mean a player is ranked.
	caution = 3
)

// Rating is a belief about a player's skill.
type Rating struct {
	Mu    float64 `json:"mu"`
	Sigma float64 `json:"sigma"`
}

// New returns that of a newcomer.
func New() Rating { return Rating{mean, mean / caution} }

// Ordinal is what a leaderboard goes by. A newcomer has 0.
func (r Rating) Ordinal() float64 { return r.Mu - caution*r.Sigma }

// Rate returns the ratings after a match. The lower rank is the better.
func Rate(before []Rating, ranks []int) []Rating {
	variances, strengths, spread := make([]float64, len(before)), make([]float64, len(before)), 0.0
	for i, r := range before {
		variances[i] = r.Sigma*r.Sigma + tau*tau
		spread += variances[i] + beta*beta
	}
	spread = math.Sqrt(spread)
	for i, r := range before {
		strengths[i] = math.Exp(r.Mu / spread)
	}
	// For each player: the strength of all who did no better, and how many were level.
	fields, level := make([]float64, len(before)), make([]float64, len(before))
	for q := range before {
		for i := range before {
			if ranks[i] >= ranks[q] {
				fields[q] += strengths[i]
			}
			if ranks[i] == ranks[q] {
				level[q]++
			}
		}
	}
	after := make([]Rating, len(before))
	for i, r := range before {
		surprise, information := 1/level[i], 0.0
		for q := range before {
			if chance := strengths[i] / fields[q]; ranks[q] <= ranks[i] {
				surprise -= chance / level[q]
				information += chance * (1 - chance) / level[q]
			}
		}
		sigma := math.Sqrt(variances[i])
		after[i] = Rating{r.Mu + surprise*variances[i]/spread, sigma * math.Sqrt(max(1-information*math.Pow(sigma/spread, 3), kappa))}
	}
	return after
}
