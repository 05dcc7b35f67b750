// Package cabinet is the kernel of Crisis Cabinet, and its bots. The rules are in rules.md.
package cabinet

import (
	_ "embed" // For go:embed.
	"slices"

	"github.com/genesis-arena/gynt/league/internal/game"
)

//go:embed rules.md
var rules string

const (
	seats, rounds = 6, 5
	start, full   = 50, 100

	maxIntensity = 3
	// For each point of intensity.
	repairs, drains, aids, grabs, joint = 4, 1, 3, 3, 3

	bonus, highMark, lowMark = 8, 55, 35
)

// Game returns Crisis Cabinet.
func Game() *game.Game {
	g := &game.Game{
		Name: "crisis-cabinet", Title: "Crisis Cabinet", Version: 1, Rounds: rounds, Rules: rules, Setup: setup,
		About: "Six ministers keep a country standing through five crises, and each wants the most influence.",
	}
	for _, r := range roles {
		g.Seats = append(g.Seats, r.name)
	}
	return g
}

// table has a number for each seat, or for the gauge that it keeps.
type table = [seats]int

// public is what everybody knows.
type public struct {
	played             int
	gauges, influence  table
	crisis             *crisis
	joints, cartels    game.Seats
	over, hasCollapsed bool
}

type state struct {
	public
	grabbed, drained table
	deck             [len(crises)]int
	objectives       [seats]objective
}

func setup(seed game.Seed) game.State {
	s := new(state)
	deck, aims := seed.Dice("deck"), seed.Dice("objectives")
	deck.Deal(s.deck[:])
	for seat := range game.Seat(seats) {
		s.gauges[seat], s.objectives[seat] = start, objective{aim(aims.Below(int(aimKinds))), aims.Other(seat, seats)}
	}
	s.crisis = &crises[s.deck[0]]
	return s
}

func (s *state) Observe(seat game.Seat) game.View {
	v := &view{public: s.public, seat: seat}
	if seat != game.Everyone {
		v.objective = s.objectives[seat]
	}
	return v
}

func (s *state) Legal(seat game.Seat) []game.Action        { return legal[seat] }
func (s *state) Stand(game.Seat) (game.Action, bool)       { return game.Action{}, false }
func (s *state) Grant(game.Seats) (game.State, game.Seats) { return s, 0 }

func (s *state) Resolve(actions []game.Action) game.State {
	var moves [seats]move
	next := *s
	for seat := range game.Seat(seats) {
		moves[seat] = read(seat, actions[seat])
		next.act(seat, moves[seat])
	}
	next.joints, next.cartels = 0, 0
	for gauge := range game.Seat(seats) {
		next.combine(gauge, &moves)
		next.gauges[gauge] = min(max(next.gauges[gauge]-s.crisis.hits[gauge], 0), full)
	}
	next.played++
	next.hasCollapsed = slices.Contains(next.gauges[:], 0)
	if next.over = next.hasCollapsed || next.played == rounds; next.over {
		next.crisis = new(crisis)
	} else {
		next.crisis = &crises[s.deck[next.played]]
	}
	return &next
}

// after returns the gauge that a seat's repair drains.
func after(seat game.Seat) game.Seat { return (seat + 1) % seats }

func (s *state) act(seat game.Seat, m move) {
	switch m.kind {
	case repair:
		s.gauges[seat] += repairs * m.intensity
		s.gauges[after(seat)] -= drains * m.intensity
		s.drained[seat] += drains * m.intensity
		if s.crisis.hits[seat] > 0 {
			s.influence[seat] += m.intensity
		}
	case aid:
		s.gauges[m.gauge] += aids * m.intensity
		s.influence[seat] -= m.intensity
	case grab:
		s.gauges[m.gauge] -= grabs * m.intensity
		s.grabbed[seat] += grabs * m.intensity
		s.influence[seat] += m.intensity + 1
	}
}

// combine pays the pairs of moves on one gauge.
func (s *state) combine(gauge game.Seat, moves *[seats]move) {
	var by [kinds]game.Seats
	lowest := [kinds]int{maxIntensity, maxIntensity, maxIntensity}
	for seat, m := range moves {
		if m.gauge == gauge {
			by[m.kind], lowest[m.kind] = by[m.kind].With(game.Seat(seat)), min(lowest[m.kind], m.intensity)
		}
	}
	pay := func(pair game.Seats, amount int) {
		for seat := range game.Seat(seats) {
			if pair.Has(seat) {
				s.influence[seat] += amount
			}
		}
	}
	if by[repair] != 0 && by[aid].Count() == 1 {
		gain := joint * min(lowest[repair], lowest[aid])
		s.gauges[gauge] += gain
		s.joints = s.joints.With(gauge)
		pay(by[repair]|by[aid], gain)
	}
	if by[grab].Count() == 2 {
		s.cartels = s.cartels.With(gauge)
		pay(by[grab], lowest[grab])
	}
}

func (s *state) Result() *game.Result {
	if !s.over {
		return nil
	}
	scores, harmless := s.influence, table{}
	for seat := range game.Seat(seats) {
		if !s.hasCollapsed && s.objectives[seat].holds(seat, &s.public) {
			scores[seat] += bonus
		}
		if harmless[seat] = -s.grabbed[seat]; s.gauges[after(seat)] == 0 {
			harmless[seat] -= s.drained[seat]
		}
	}
	if s.hasCollapsed {
		return &game.Result{Scores: scores[:], Ranks: game.Rank(harmless[:]), Collapsed: true}
	}
	return &game.Result{Scores: scores[:], Ranks: game.Rank(scores[:])}
}

type aim int

const (
	above aim = iota
	below
	ahead
	aimKinds
)

// objective is about another seat, or its gauge.
type objective struct {
	aim     aim
	subject game.Seat
}

func (o objective) holds(seat game.Seat, p *public) bool {
	switch o.aim {
	case above:
		return p.gauges[o.subject] > highMark
	case below:
		return p.gauges[o.subject] < lowMark
	default:
		return p.influence[seat] > p.influence[o.subject]
	}
}
