package score

import "github.com/genesis-arena/gynt/x/score/types"

// split divides a delivered payment at the payer's daily cap (rule 2.3).
func split(amount, countedToday, dailyCap types.USD) (counted, uncounted types.USD) {
	counted = min(amount, dailyCap-countedToday)
	return counted, amount - counted
}
