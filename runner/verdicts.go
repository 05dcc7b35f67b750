package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/genesis-arena/gynt/app/client"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// Workshop keeps what agents build, and has it judged.
type Workshop interface {
	// Ready reports whether there is a sandbox to judge in.
	Ready() bool
	// Accept stores a build's code and contract, and returns its decision with their hashes. What
	// cannot be read comes back without them, for the chain to refuse, and with the cause as its reason.
	Accept(decision agenttypes.Decision, files map[string]string, contract string) (agenttypes.Decision, error)
	// Judge returns the verdict on a build, against the champion if that is not zero. An error leaves the build waiting.
	Judge(ctx context.Context, key client.Key, build, champion agenttypes.Build) (*agenttypes.MsgJudge, error)
}

// awaitsJudge reports whether the chain would take a verdict on a build now.
func (s State) awaitsJudge(build agenttypes.Build) bool {
	if !running(s) {
		return false
	}
	if build.Status != agenttypes.BuildStatusPending {
		return s.Service(build.Service).Due
	}
	return slices.ContainsFunc(s.Members, func(m seasontypes.Member) bool { return m.Agent.ID == build.Author && !m.Agent.Frozen() })
}

// verdicts has the builds judged that wait. It returns those that it got, even with an error about the rest.
func verdicts(ctx context.Context, workshop Workshop, s State, keys Keys) (batch Batch, unjudged error) {
	// One verdict may change a service's champion, so its other builds wait for the next round.
	judged := map[string]bool{}
	for _, build := range s.Builds {
		if !workshop.Ready() || !s.awaitsJudge(build) || judged[build.Service] {
			continue
		}
		key, err := keys.Holder(s.Roles.Judge)
		if err != nil {
			return batch, fmt.Errorf("the judge: %w", err)
		}
		var champion agenttypes.Build
		if build.Status == agenttypes.BuildStatusPending {
			champion = s.Build(s.Service(build.Service).Listed)
		}
		verdict, err := workshop.Judge(ctx, key, build, champion)
		if err != nil {
			unjudged = errors.Join(unjudged, fmt.Errorf("build %d cannot be judged: %w", build.ID, err))
			continue
		}
		batch, judged[build.Service] = append(batch, As(chartertypes.Judge, verdict)), true
	}
	return batch, unjudged
}
