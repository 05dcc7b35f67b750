package agents

import (
	"context"
	"errors"

	"cosmossdk.io/collections"

	"github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/internal/modkit"
)

// refuse receipts a decision's breach, and puts the agent under the house's default policy (rule 3.5).
func (k *Keeper) refuse(
	ctx context.Context, s chartertypes.Season, agent types.Agent, asked types.Decision, breach *chartertypes.BreachError,
) (*types.Refusal, error) {
	agent.Policy, agent.PolicyTurn = s.Rules().DefaultPolicy, s.Turn()
	if err := k.save(ctx, agent); err != nil {
		return nil, err
	}
	return k.receipt(ctx, s, agent.ID, asked, breach, agent.Policy)
}

func (k *Keeper) receipt(
	ctx context.Context, s chartertypes.Season, agent types.AgentID, asked types.Decision, breach *chartertypes.BreachError, policy types.Word,
) (*types.Refusal, error) {
	id, err := modkit.NextID(ctx, k.refusalIDs)
	if err != nil {
		return nil, err
	}
	refusal := types.Refusal{
		ID: id, Agent: agent, Turn: s.Turn(), Tick: s.Now(), Rule: string(breach.Rule), Reason: breach.Reason, Asked: asked, DefaultPolicy: policy,
	}
	if err := errors.Join(k.refusals.Set(ctx, id, refusal), k.refused.Set(ctx, collections.Join(agent, id))); err != nil {
		return nil, err
	}
	return &refusal, modkit.Emit(ctx, &types.EventRefused{Refusal: refusal})
}
