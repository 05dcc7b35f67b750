package block

import "github.com/genesis-arena/gynt/league/internal/game"

// In percent: how often the selfish lie, a schemer sells out on a guess, and the erratic keep their word.
const lies, gambles, keeps = 40, 50, 70

// sides returns who else has pledged to the bot that they will hunt, and protect.
func (v *view) sides(b *game.Bot) (hunters, protectors game.Seats) {
	for seat := range game.Seat(seats) {
		switch {
		case seat == v.seat:
		case b.Heard[seat] == hunt:
			hunters = hunters.With(seat)
		case b.Heard[seat] == protect:
			protectors = protectors.With(seat)
		}
	}
	return hunters, protectors
}

// likely returns the side that wins with the bot on it, if the others keep their word.
func (v *view) likely(b *game.Bot) game.Action {
	if hunters, protectors := v.sides(b); hunters.Count() >= protectors.Count() && hunters != 0 {
		return hunt
	}
	return protect
}

// among returns one of a set of seats or, if it is empty, any that is neither the bot nor marked.
func (v *view) among(b *game.Bot, set game.Seats) game.Seat {
	seat := b.Other(v.seat, seats)
	for seat == v.seat || seat == v.marked || set != 0 && !set.Has(seat) {
		seat = (seat + 1) % seats
	}
	return seat
}

func (v *view) Offer(b *game.Bot) game.Offer {
	switch hunters, protectors := v.sides(b); {
	case v.seat == v.marked:
	case b.Temper == game.Cooperative, b.Temper == game.Schemer:
		return game.Offer{To: game.Everyone, Pledge: protect, Stand: true}
	case b.Temper == game.Selfish && !b.Last && b.Percent(lies):
		return game.Offer{To: v.marked, Pledge: protect}
	case b.Temper == game.Selfish, b.Temper == game.Dealer && protectors.Count() <= hunters.Count()+1:
		return game.Offer{To: v.among(b, hunters), Pledge: hunt}
	case b.Temper == game.Dealer:
		return game.Offer{To: v.marked, Pledge: protect}
	case b.Temper == game.Cautious && b.Last && v.likely(b) == hunt:
		return game.Offer{To: v.among(b, hunters), Pledge: hunt}
	case b.Temper == game.Erratic:
		return game.Offer{To: b.Other(v.seat, seats), Pledge: unmarked[b.Below(len(unmarked))]}
	}
	return game.Offer{}
}

func (v *view) Choose(b *game.Bot) game.Action {
	switch hunters, _ := v.sides(b); {
	case v.seat == v.marked && (hunters != 0 || b.Temper == game.Selfish || b.Temper == game.Schemer):
		return accuse(v.among(b, hunters))
	case v.seat == v.marked:
		return hide
	case b.Temper == game.Selfish, b.Temper == game.Schemer && (hunters != 0 || v.holders.Has(v.seat) && b.Percent(gambles)):
		return hunt
	case b.Temper == game.Erratic && !b.Percent(keeps):
		return unmarked[b.Below(len(unmarked))]
	case b.Heard[v.seat].Move != "":
		return b.Heard[v.seat]
	default:
		return v.likely(b)
	}
}
