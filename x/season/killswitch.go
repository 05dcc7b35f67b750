package season

import (
	"context"
	"errors"

	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	"github.com/genesis-arena/gynt/x/charter"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
	"github.com/genesis-arena/gynt/x/season/types"
)

// Each use of the kill switch enters the public log in the same transaction (rule 9.2).

func (k msgServer) Freeze(ctx context.Context, msg *types.MsgFreeze) (*types.MsgFreezeResponse, error) {
	s, err := k.charter.Authorize(ctx, msg.Operator, chartertypes.Operator, charter.UntilEnded)
	if err != nil {
		return nil, err
	}
	frozen, err := k.agents.Freeze(ctx, s, agenttypes.Freeze{Scope: msg.Scope, Agent: msg.Agent, Cause: msg.Cause})
	if err != nil {
		return nil, err
	}
	for _, agent := range frozen {
		if err := errors.Join(k.score.RefundAgent(ctx, s, agent.ID, scoretypes.RefundCauseAgentFrozen), k.agents.CancelCalls(ctx, s, agent.ID)); err != nil {
			return nil, err
		}
	}
	entry := chartertypes.LogEntry{Kind: chartertypes.LogKindFreeze, Cause: msg.Cause, Scope: msg.Scope, Agent: msg.Agent, Reason: msg.Reason}
	return &types.MsgFreezeResponse{}, k.charter.Publish(ctx, s, entry)
}

func (k msgServer) Unfreeze(ctx context.Context, msg *types.MsgUnfreeze) (*types.MsgUnfreezeResponse, error) {
	s, err := k.charter.Authorize(ctx, msg.Operator, chartertypes.Operator, charter.UntilEnded)
	if err != nil {
		return nil, err
	}
	lifted, err := k.agents.Unfreeze(ctx, s, msg.Scope, msg.Agent)
	if err != nil {
		return nil, err
	}
	entry := chartertypes.LogEntry{Kind: chartertypes.LogKindUnfreeze, Cause: lifted.Cause, Scope: msg.Scope, Agent: msg.Agent, Reason: msg.Reason}
	return &types.MsgUnfreezeResponse{}, k.charter.Publish(ctx, s, entry)
}

func (k msgServer) Kill(ctx context.Context, msg *types.MsgKill) (*types.MsgKillResponse, error) {
	s, err := k.charter.Authorize(ctx, msg.Operator, chartertypes.Operator, charter.UntilEnded)
	if err != nil {
		return nil, err
	}
	agent, err := k.agents.Agent(ctx, msg.Agent)
	if err != nil {
		return nil, err
	}
	if agent.Dead() {
		return nil, agenttypes.ErrDead.Wrapf("agent %d", agent.ID)
	}
	if err := k.bury(ctx, s, agent, agenttypes.DeathKillSwitch); err != nil {
		return nil, err
	}
	entry := chartertypes.LogEntry{Kind: chartertypes.LogKindKill, Cause: msg.Cause, Scope: chartertypes.ScopeAgent, Agent: agent.ID, Reason: msg.Reason}
	return &types.MsgKillResponse{}, k.charter.Publish(ctx, s, entry)
}
