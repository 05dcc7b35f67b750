// Package rating is the Plackett-Luce model of Weng and Lin (2011), with OpenSkill's constants, for players who play alone.
package rating

import (
	"math"
	"slices"
)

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

// Rate returns the ratings after a match of up to six. The lower rank is the better.
//
// Level players get the mean of the places that they cover. By the model's own rule for ties, two who share a win gain less than the third.
func Rate(before []Rating, ranks []int) []Rating {
	const turns = 60 // Any number of level players up to six divides it.
	average := make([]Rating, len(before))
	for turn := range turns {
		places := slices.Clone(ranks)
		for i := range ranks {
			earlier, level := count(ranks[:i], ranks[i]), count(ranks, ranks[i])
			places[i] += (earlier + turn) % level
		}
		for i, r := range rateStrictly(before, places) {
			average[i].Mu += r.Mu / turns
			average[i].Sigma += r.Sigma / turns
		}
	}
	return average
}

func count(ranks []int, rank int) (level int) {
	for _, other := range ranks {
		if other == rank {
			level++
		}
	}
	return level
}

// rateStrictly takes places that are all different.
func rateStrictly(before []Rating, ranks []int) []Rating {
	variances, strengths, spread := make([]float64, len(before)), make([]float64, len(before)), 0.0
	for i, r := range before {
		variances[i] = r.Sigma*r.Sigma + tau*tau
		spread += variances[i] + beta*beta
	}
	spread = math.Sqrt(spread)
	for i, r := range before {
		strengths[i] = math.Exp(r.Mu / spread)
	}
	// For each player, the strength of all who did no better.
	fields := make([]float64, len(before))
	for q := range before {
		for i := range before {
			if ranks[i] >= ranks[q] {
				fields[q] += strengths[i]
			}
		}
	}
	after := make([]Rating, len(before))
	for i, r := range before {
		surprise, information := 1.0, 0.0
		for q := range before {
			if chance := strengths[i] / fields[q]; ranks[q] <= ranks[i] {
				surprise -= chance
				information += chance * (1 - chance)
			}
		}
		sigma := math.Sqrt(variances[i])
		after[i] = Rating{r.Mu + surprise*variances[i]/spread, sigma * math.Sqrt(max(1-information*variances[i]*sigma/(spread*spread*spread), kappa))}
	}
	return after
}
