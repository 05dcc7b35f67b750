// Package block is the kernel of On the Block, and its bots. The rules are in rules.md.
package block

import (
	_ "embed" // For go:embed.

	"github.com/genesis-arena/gynt/league/internal/game"
)

//go:embed rules.md
var rules string

const (
	seats, rounds, stands = 5, 4, 2

	start, bounty = 10, 12
	// What the marked seat wins or loses, and a protector or a hunter when it holds. A stand doubles those two.
	holds, falls, slander, wage, failure = 4, 6, 2, 3, 2
)

var (
	names = []string{"Amber", "Cobalt", "Jade", "Ruby", "Slate"}

	abstain, protect, hunt, hide = game.Action{Move: "abstain"}, game.Action{Move: "protect"}, game.Action{Move: "hunt"}, game.Action{Move: "hide"}
	unmarked                     = []game.Action{abstain, protect, hunt}
)

func accuse(seat game.Seat) game.Action { return game.Action{Move: "accuse", Target: names[seat]} }

// Game returns On the Block.
func Game() *game.Game {
	return &game.Game{
		Name: "on-the-block", Title: "On the Block", Version: 1, Seats: names, Rounds: rounds, Rules: rules, Setup: setup,
		About: "The leader carries a bounty. Four others may hunt it, or swear to protect it and sell it out.",
	}
}

// public is what everybody knows.
type public struct {
	played  int
	scores  [seats]int
	marked  game.Seat
	holders game.Seats
	// Of the round before.
	lastMarked          game.Seat
	hunters, protectors int
}

type state struct {
	public
	// Each round has an order of the seats for a tie in the lead, and another for the stands.
	ties, priorities [rounds][seats]int
}

func setup(seed game.Seed) game.State {
	s, ties, priorities := new(state), seed.Dice("ties"), seed.Dice("stands")
	for round := range rounds {
		ties.Deal(s.ties[round][:])
		priorities.Deal(s.priorities[round][:])
	}
	for seat := range seats {
		s.scores[seat] = start
	}
	s.mark()
	return s
}

func (s *state) mark() {
	s.marked = game.Seat(s.ties[s.played][0])
	for _, seat := range s.ties[s.played] {
		if s.scores[seat] > s.scores[s.marked] {
			s.marked = game.Seat(seat)
		}
	}
}

func (s *state) Observe(seat game.Seat) game.View { return &view{s.public, seat} }

func (s *state) Legal(seat game.Seat) []game.Action {
	if seat != s.marked {
		return unmarked
	}
	legal := []game.Action{hide}
	for other := range game.Seat(seats) {
		if other != seat {
			legal = append(legal, accuse(other))
		}
	}
	return legal
}

func (s *state) Stand(seat game.Seat) (game.Action, bool) { return protect, seat != s.marked }

func (s *state) Grant(claims game.Seats) (game.State, game.Seats) {
	next := *s
	for _, seat := range s.priorities[s.played] {
		if claims.Has(game.Seat(seat)) && next.holders.Count() < stands {
			next.holders = next.holders.With(game.Seat(seat))
		}
	}
	return &next, next.holders
}

func (s *state) Resolve(actions []game.Action) game.State {
	next, accusation := *s, actions[s.marked]
	var hunters, protectors game.Seats
	for seat := range game.Seat(seats) {
		switch accused := accusation == accuse(seat); {
		case accused && actions[seat] != hunt:
			next.scores[s.marked] -= slander
		case !accused && actions[seat] == hunt:
			hunters = hunters.With(seat)
		}
		if actions[seat] == protect {
			protectors = protectors.With(seat)
		}
	}
	next.lastMarked, next.hunters, next.protectors = s.marked, hunters.Count(), protectors.Count()
	for seat := range game.Seat(seats) {
		next.scores[seat] += next.gain(seat, actions[seat], hunters.Has(seat))
	}
	if next.played, next.holders, next.marked = s.played+1, 0, game.Everyone; next.played < rounds {
		next.mark()
	}
	return &next
}

func (p *public) fell() bool { return p.hunters > p.protectors }

// gain is what a seat wins or loses, once the sides are counted.
func (p *public) gain(seat game.Seat, action game.Action, counted bool) int {
	stake := 1
	if p.holders.Has(seat) {
		stake = 2
	}
	switch {
	case seat == p.marked && p.fell():
		return -falls
	case seat == p.marked:
		return holds
	case counted && p.fell():
		return stake * bounty / p.hunters
	case action == protect && !p.fell():
		return stake * wage
	case action == hunt, action == abstain && p.holders.Has(seat):
		return -stake * failure
	}
	return 0
}

func (s *state) Result() *game.Result {
	if s.played < rounds {
		return nil
	}
	scores := s.scores
	return &game.Result{Scores: scores[:], Ranks: game.Rank(scores[:])}
}
