package match

import (
	"fmt"
	"slices"

	"github.com/genesis-arena/gynt/league/internal/game"
)

// Phase is where a round is.
type Phase string

// The phases. Resolving takes no time.
const (
	Negotiate Phase = "negotiate"
	Commit    Phase = "commit"
	Over      Phase = "over"
)

// Match may be copied, and the copy told more, while the original is read: its lists only grow. One copy at a time may go on.
type Match struct {
	Header Header
	Game   *game.Game
	// Seated is by seat.
	Seated []Entrant
	Round  int
	Phase  Phase

	seed game.Seed
	// secret gives the salts. It is never published, so that nobody can guess at a sealed event.
	secret []byte
	// states has each round's opening, and then the end.
	states []game.State
	state  game.State
	links  []Link

	round
}

// round is what starts afresh in each.
type round struct {
	promises               game.Promises
	sent                   [game.MaxSeats]int
	actions                [game.MaxSeats]game.Action
	claims, remarked, done game.Seats
}

// New returns a match in its first negotiation. The header has one entrant for each seat.
func New(g *game.Game, header Header, seed game.Seed, secret []byte) *Match {
	header.Game, header.Version, header.SeedHash = g.Name, g.Version, hash(seed[:])
	m := &Match{Header: header, Game: g, Round: 1, Phase: Negotiate, seed: seed, secret: secret, state: g.Setup(seed)}
	m.states = []game.State{m.state}
	order, dice := make([]int, len(g.Seats)), seed.Dice("seats")
	dice.Deal(order)
	for _, entrant := range order {
		m.Seated = append(m.Seated, header.Entrants[entrant])
	}
	return m
}

// SeatOf returns an agent's seat, or game.Everyone.
func (m *Match) SeatOf(agent string) game.Seat {
	return game.Seat(slices.IndexFunc(m.Seated, func(e Entrant) bool { return e.Agent == agent }))
}

// State returns the kernel's.
func (m *Match) State() game.State { return m.state }

// Done reports whether a seat has nothing more to do in this phase.
func (m *Match) Done(seat game.Seat) bool { return m.Phase == Over || m.done.Has(seat) }

// Head returns the hash of all that has happened.
func (m *Match) Head() Hex {
	if len(m.links) == 0 {
		return hash(encode(m.Header))
	}
	return m.links[len(m.links)-1].Hash
}

func (m *Match) record(e Event) {
	e.Round = m.Round
	link := Link{Event: &e, Salt: hash(m.secret, fmt.Append(nil, len(m.links)))[:saltSize]}
	link.Hash = link.after(m.Head())
	m.links = append(m.links, link)
}

const saltSize = 16

// Take tells the match one thing, and returns it as it was recorded, with its hash. A *RefusedError changes nothing.
func (m *Match) Take(e Event) (Link, error) {
	seat, err := m.check(&e)
	if err != nil {
		return Link{}, err
	}
	m.record(e)
	link := m.links[len(m.links)-1]
	switch e.Kind {
	case Message:
		if m.sent[seat]++; e.Stand {
			m.claims = m.claims.With(seat)
		}
		m.note(&m.promises, e)
	case Remark:
		m.remarked = m.remarked.With(seat)
	case Ready, Decision:
		m.done, m.actions[seat] = m.done.With(seat), e.Action
	default:
	}
	if e.Kind == Deadline || m.done.Count() == len(m.Seated) {
		m.advance()
	}
	return link, nil
}

func (m *Match) note(promises *game.Promises, message Event) {
	if message.Action.Move != "" {
		from, _ := m.Game.Seat(message.Seat)
		to, _ := m.Game.Seat(message.To)
		promises.Note(from, to, message.Action, len(m.Seated))
	}
}

func (m *Match) advance() {
	if m.Phase == Negotiate {
		var holders game.Seats
		m.state, holders = m.state.Grant(m.claims)
		m.record(Event{Kind: closed, Stands: holders.Names(m.Game.Seats)})
		m.Phase, m.done = Commit, 0
		return
	}
	for seat, name := range m.Game.Seats {
		if !m.done.Has(game.Seat(seat)) {
			m.actions[seat] = m.state.Legal(game.Seat(seat))[0]
			m.record(Event{Kind: timeout, Seat: name, Action: m.actions[seat]})
		}
	}
	m.state = m.state.Resolve(m.actions[:len(m.Seated)])
	m.states = append(m.states, m.state)
	e, world := Event{Kind: outcome, Result: m.state.Result()}, m.state.Observe(game.Everyone).World()
	for _, gauge := range world.Gauges {
		e.Gauges = append(e.Gauges, gauge.Value)
	}
	for _, standing := range world.Seats {
		e.Scores = append(e.Scores, standing.Score)
	}
	if m.record(e); e.Result != nil {
		m.Phase = Over
	} else {
		m.Round, m.Phase, m.round = m.Round+1, Negotiate, round{}
	}
}
