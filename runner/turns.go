package runner

import (
	"context"
	"fmt"

	sdk "github.com/cosmos/cosmos-sdk/types"

	"github.com/genesis-arena/gynt/internal/brain"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/plain"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// turns asks the brain for each agent that has yet to take the open turn.
func turns(ctx context.Context, staff Staff, s State, keys Keys) (Batch, error) {
	if !running(s) {
		return nil, nil
	}
	var batch Batch
	observation := observe(s)
	observation.CanBuild = staff.Workshop.Ready()
	for _, member := range s.Members {
		if member.Decided || member.Agent.Frozen() {
			continue
		}
		signer := signerOf(s, member.Agent)
		key, err := keys.Agent(signer.Parent, signer.Turn)
		if err != nil {
			return nil, err
		}
		if key.Address() != member.Agent.Address {
			continue // It was cloned by hand, and whoever holds its key takes its turns.
		}

		observation.Self = describe(s, member)
		decision, err := decide(ctx, staff, observation, keys)
		if err != nil {
			return nil, fmt.Errorf("agent %d: %w", member.Agent.ID, err)
		}
		batch = append(batch, Tx{signer, []sdk.Msg{&agenttypes.MsgDecide{Agent: key.Address(), Turn: s.Turn(), Decision: decision}}})
	}
	return batch, nil
}

// decide asks the brain, and adds what only the runner has: a clone's key, or the hashes of a build.
func decide(ctx context.Context, staff Staff, o brain.Observation, keys Keys) (agenttypes.Decision, error) {
	answer, err := staff.Brain.Decide(ctx, o)
	decision := translate(answer)
	switch {
	case err != nil:
		return decision, err
	case decision.Action == agenttypes.ActionClone:
		child, err := keys.Agent(chartertypes.AgentID(o.Self.ID), o.Turn)
		if err == nil {
			decision.Child = child.Address()
		}
		return decision, err
	case decision.Action == agenttypes.ActionBuild && o.Rules.OwnServices:
		return staff.Workshop.Accept(decision, answer.Files, answer.Contract)
	}
	return decision, nil
}

func signerOf(s State, agent agenttypes.Agent) Signer {
	return Signer{Parent: agent.Parent(), Turn: s.Terms.Clock.TurnOf(agent.Born)}
}

// observe returns what every agent of a house is shown.
func observe(s State) brain.Observation {
	clock := s.Terms.Clock
	o := brain.Observation{
		House: s.House, Turn: s.Turn(), Elapsed: clock.Span(s.Now()), Left: clock.Span(clock.End() - s.Now()),
		Rules: s.Rules(), Prices: s.Terms.Prices, Catalog: s.Terms.Catalog, Payees: s.Terms.Payouts.Payees,
		DailyUpkeep: s.Terms.DailyUpkeep(), TicksPerDay: uint32(clock.Ticks(commitment.Day)), Population: s.Standing.Alive,
	}
	for _, service := range s.Services {
		price := s.Build(service.Listed).Price
		o.Own = append(o.Own, brain.OwnService{Service: commitment.Service{Name: commitment.Word(service.Name), Price: price}, Builds: service.Builds})
	}
	for _, condition := range s.Weather.Conditions {
		o.Weather = append(o.Weather, condition.Kind)
	}
	for _, member := range s.Members {
		if !member.Agent.Frozen() {
			o.Living = append(o.Living, describe(s, member))
		}
	}
	return o
}

func describe(s State, member seasontypes.Member) brain.Agent {
	agent, workload := member.Agent, member.Agent.Workload.At(s.Season)
	described := brain.Agent{
		ID: uint64(agent.ID), Balance: member.Wallet.Balance, Spent: member.Wallet.SpentOn(s.Day()),
		Level: agent.Level, Capacity: agent.Capacity(s.Season),
		CanClone: s.Now() >= agent.CloneReady, CanUpgrade: s.Now() >= agent.UpgradeReady,
		JobsToday: workload.InDay, JobsYesterday: workload.InDayBefore, Building: agent.PendingBuild != 0,
	}
	for _, listing := range agent.Listings {
		described.Listings = append(described.Listings, commitment.Service{Name: commitment.Word(listing.Service), Price: listing.Price})
	}
	return described
}

// translate makes any answer fit for the chain, so that a bad one gets its refusal there.
func translate(d brain.Decision) agenttypes.Decision {
	return agenttypes.Decision{
		Action:  plain.Clip(d.Action, agenttypes.MaxWord),
		Service: plain.Clip(string(d.Service), agenttypes.MaxWord),
		Payee:   plain.Clip(string(d.Payee), agenttypes.MaxWord),
		Reason:  plain.Clip(d.Reason, agenttypes.MaxReason),
		Price:   d.Price, Amount: d.Amount, To: agenttypes.AgentID(d.To),
	}
}
