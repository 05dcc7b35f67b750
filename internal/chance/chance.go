// Package chance derives everything random in a simulated season from its seed.
// Each purpose has a stream of its own, so adding a draw never shifts another.
package chance

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
)

// Seed names a simulated season.
type Seed uint64

// Bytes returns the 32 bytes that belong to a purpose.
func (s Seed) Bytes(purpose ...any) [sha256.Size]byte {
	text := fmt.Appendf(nil, "gynt-chance/1\x00%d", s)
	for _, part := range purpose {
		text = fmt.Appendf(text, "\x00%v", part)
	}
	return sha256.Sum256(text)
}

// Dice returns the stream that belongs to a purpose.
func (s Seed) Dice(purpose ...any) Dice {
	return Dice{rand.New(rand.NewChaCha8(s.Bytes(purpose...)))}
}

// Dice is a reproducible stream of whole numbers. It offers no floats, which differ between processors.
type Dice struct{ source *rand.Rand }

// Below returns a number from 0 to n-1.
func (d Dice) Below(n int) int { return d.source.IntN(n) }

// Between returns a number from low to high, both included.
func (d Dice) Between(low, high int) int { return low + d.Below(high-low+1) }

// Odds reports true k times in n.
func (d Dice) Odds(k, n int) bool { return d.Below(n) < k }

// Percent reports true that many times in a hundred.
func (d Dice) Percent(percent uint32) bool { return d.Odds(int(percent), 100) }

// Weighted returns an index, each as often as its weight. At least one weight must be positive.
func (d Dice) Weighted(weights []int64) int {
	var total int64
	for _, weight := range weights {
		total += weight
	}
	index := 0
	for point := d.source.Int64N(total); point >= weights[index]; index++ {
		point -= weights[index]
	}
	return index
}

// Pick returns one of the choices.
func Pick[T any](d Dice, choices []T) T { return choices[d.Below(len(choices))] }
