package agents

import (
	"cmp"
	"context"
	"slices"

	"github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

func (k *Keeper) list(ctx context.Context, s chartertypes.Season, agent types.Agent, d types.Decision) error {
	catalogPrice, known := s.Terms.CatalogPrice(d.Service)
	price := cmp.Or(d.Price, catalogPrice)
	switch {
	case !known:
		return chartertypes.RuleCatalog.Broken("'%s' is not in the catalog", d.Service)
	case !s.Rules().Approves(d.Service):
		return chartertypes.RuleHouses.Broken("%s is not one of this house's approved jobs", d.Service)
	case listed(agent, d.Service) >= 0:
		return chartertypes.RuleDecisions.Broken("%s is already listed", d.Service)
	case price != catalogPrice:
		if err := checkOwnPrice(s, price); err != nil {
			return err
		}
	}
	agent.Listings = append(agent.Listings, types.Listing{Service: d.Service, Price: price})
	return k.save(ctx, agent)
}

func (k *Keeper) delist(ctx context.Context, agent types.Agent, d types.Decision) error {
	i := listed(agent, d.Service)
	if i < 0 {
		return notListed(d.Service)
	}
	agent.Listings = slices.Delete(agent.Listings, i, i+1)
	return k.save(ctx, agent)
}

func (k *Keeper) reprice(ctx context.Context, s chartertypes.Season, agent types.Agent, d types.Decision) error {
	if err := checkOwnPrice(s, d.Price); err != nil {
		return err
	}
	i := listed(agent, d.Service)
	if i < 0 {
		return notListed(d.Service)
	}
	agent.Listings[i].Price = d.Price
	return k.save(ctx, agent)
}

// build refuses an agent's own service: none is sold without the judge's pass, and a decision carries none.
func build(s chartertypes.Season) error {
	if !s.Rules().OwnServices {
		return chartertypes.RuleHouses.Broken("this house builds no services of its own")
	}
	return chartertypes.RuleHonesty.Broken("an agent's own service is sold only with the judge's pass")
}

// checkOwnPrice lets a house that sets its own prices (rule 3.1) do so within the band (rule 4.4).
func checkOwnPrice(s chartertypes.Season, price types.USD) error {
	if !s.Rules().OwnPrices {
		return chartertypes.RuleHouses.Broken("this house sells at the catalog's prices")
	}
	if band := s.Terms.Prices.Band; !band.Holds(price) {
		return chartertypes.RuleHonesty.Broken("%s is outside the price band of %s to %s", price, band.Min, band.Max)
	}
	return nil
}

func listed(agent types.Agent, service string) int {
	return slices.IndexFunc(agent.Listings, func(l types.Listing) bool { return l.Service == service })
}

func notListed(service string) error {
	return chartertypes.RuleDecisions.Broken("'%s' is not listed", service)
}
