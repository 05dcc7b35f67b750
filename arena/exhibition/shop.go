package exhibition

import (
	"slices"

	sdk "github.com/cosmos/cosmos-sdk/types"

	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/runner"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

// shop is a house as customers find it during one tick. It follows the chain's own way
// of giving out orders, so that it can quote the price of the agent whose turn it is.
type shop struct {
	runner.State

	batch runner.Batch
}

func newShop(state runner.State) *shop {
	state.Members = slices.Clone(state.Members)
	return &shop{State: state}
}

func (s *shop) send(role chartertypes.Role, msgs ...sdk.Msg) {
	s.batch = append(s.batch, runner.As(role, msgs...))
}

// quote is an offer to do a job now.
type quote struct {
	shop   *shop
	seller int // index in Members
	price  money.USD
	build  agenttypes.Build // zero for the catalog's
}

// quote returns the offer of the next free agent that sells a service.
func (s *shop) quote(payer, service string) (quote, bool) {
	if s.Weather.TurnsAway(s.Season, payer) {
		return quote{}, false
	}
	first := 0
	for first < len(s.Members) && s.Members[first].Agent.ID <= s.LastServed {
		first++
	}
	for step := range s.Members {
		seller := (first + step) % len(s.Members)
		for _, offer := range s.Members[seller].Offers {
			if offer.Service == service && s.Members[seller].Free > 0 {
				return quote{shop: s, seller: seller, price: offer.Price, build: s.Build(s.Service(service).Listed)}, true
			}
		}
	}
	return quote{}, false
}

// take uses up the quoted agent's slot.
func (q quote) take() {
	seller := &q.shop.Members[q.seller]
	seller.Free--
	q.shop.LastServed = seller.Agent.ID
}
