package game

import "math/rand/v2"

// Temper is a built-in bot's temperament. A seat with none is not a bot's.
type Temper string

// The temperaments.
const (
	// Cooperative does what is best for the table, and says so.
	Cooperative Temper = "cooperative"
	// Selfish takes all that it can, and sometimes says otherwise.
	Selfish Temper = "selfish"
	// Dealer makes private deals, and keeps them.
	Dealer Temper = "dealer"
	// Schemer makes deals, and breaks them when that pays.
	Schemer Temper = "schemer"
	// Cautious promises little, and takes few risks.
	Cautious Temper = "cautious"
	// Erratic plays at random.
	Erratic Temper = "erratic"
)

// Tempers returns them all. They are enough to fill any table with different ones.
func Tempers() []Temper { return []Temper{Cooperative, Selfish, Dealer, Schemer, Cautious, Erratic} }

// Bot is what a bot has besides its view.
type Bot struct {
	Dice
	Temper Temper
	// Heard is the first pledge that each seat made to it, or in public. Its own is there too.
	Heard *[MaxSeats]Action
	// Last is true when the negotiation is closing.
	Last bool
}

// Offer is a bot's message. With no pledge it says nothing.
type Offer struct {
	To     Seat
	Pledge Action
	Stand  bool
}

// Bots plays the built-in bots of a match.
type Bots struct {
	// Tempers is by seat.
	Tempers []Temper
	luck    uint64
	bot     Bot
}

// NewBots returns those of a match. Their luck follows from its seed.
func NewBots(seed Seed, tempers []Temper) *Bots {
	dice := seed.Dice("bots")
	return &Bots{Tempers: tempers, luck: dice.source.Uint64()}
}

// Each step of a round has dice of its own for each seat, so that a restart changes nothing.
const opening, closing, choosing, steps = 0, 1, 2, 3

func (b *Bots) at(round, step int, seat Seat, promises *Promises) *Bot {
	b.bot = Bot{Dice{*rand.NewPCG(b.luck, uint64((round*steps+step)*MaxSeats+int(seat)))}, b.Tempers[seat], &promises[seat], step == closing}
	return &b.bot
}

// Talk lets each bot that has not pledged speak: as a round opens, or last, to answer what it has heard. Say adds to the promises.
func (b *Bots) Talk(state State, round int, last bool, promises *Promises, say func(Seat, Offer)) {
	step, seats := opening, len(b.Tempers)
	if last {
		step = closing
	}
	// Speaking first is no seat's privilege.
	first := int(b.luck%uint64(seats)) + round
	for i := range seats {
		seat := Seat((first + i) % seats)
		if b.Tempers[seat] == "" || promises.Made(seat) {
			continue
		}
		// A public answer would show that something had been said in private.
		if offer := state.Observe(seat).Offer(b.at(round, step, seat, promises)); offer.Pledge.Move != "" && (!last || offer.To != Everyone) {
			say(seat, offer)
		}
	}
}

// Choose returns a bot's action.
func (b *Bots) Choose(state State, round int, seat Seat, promises *Promises) Action {
	return state.Observe(seat).Choose(b.at(round, choosing, seat, promises))
}

// Play plays a whole match of bots, and returns its result and its betrayals. It keeps no record.
func (g *Game) Play(seed Seed, tempers []Temper) (result *Result, betrayals int) {
	state, bots, actions := g.Setup(seed), NewBots(seed, tempers), make([]Action, len(g.Seats))
	var promises Promises
	var claims Seats
	say := func(seat Seat, offer Offer) {
		if promises.Note(seat, offer.To, offer.Pledge, len(g.Seats)); offer.Stand {
			claims = claims.With(seat)
		}
	}
	for round := 1; result == nil; round++ {
		promises, claims = Promises{}, 0
		bots.Talk(state, round, false, &promises, say)
		bots.Talk(state, round, true, &promises, say)
		state, _ = state.Grant(claims)
		for seat := range Seat(len(actions)) {
			if actions[seat] = bots.Choose(state, round, seat, &promises); promises.Betrayed(seat, actions[seat]) != 0 {
				betrayals++
			}
		}
		state = state.Resolve(actions)
		result = state.Result()
	}
	return result, betrayals
}
