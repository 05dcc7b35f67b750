package agents

import (
	"context"
	"errors"
	"slices"

	"github.com/genesis-arena/gynt/x/agents/types"
	"github.com/genesis-arena/gynt/x/charter"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

func (k msgServer) Judge(ctx context.Context, msg *types.MsgJudge) (*types.MsgJudgeResponse, error) {
	if _, err := k.charter.Authorize(ctx, msg.Judge, chartertypes.Judge, charter.WhileRunning); err != nil {
		return nil, err
	}
	build, err := k.Build(ctx, msg.Build)
	if err != nil {
		return nil, err
	}
	service, err := k.services.Get(ctx, build.Service)
	if err != nil {
		return nil, err
	}
	if err := checkVerdict(build, service, msg); err != nil {
		return nil, err
	}

	build.Judgements = append(build.Judgements, msg.Judgement)
	if build.Status == types.BuildStatusPending {
		err = k.admit(ctx, &build, &service, msg)
	} else if service.Due = false; msg.Judgement.Verdict != types.VerdictPass {
		build.Status, service.Listed = types.BuildStatusDelisted, 0
		err = k.delistAll(ctx, service.Name)
	}
	if err != nil {
		return nil, err
	}
	return &types.MsgJudgeResponse{}, errors.Join(k.services.Set(ctx, service.Name, service), k.announce(ctx, build))
}

// checkVerdict holds a verdict to the exact code and contract that wait for one, and to the champion of the moment.
func checkVerdict(build types.Build, service types.Service, msg *types.MsgJudge) error {
	j, pending := msg.Judgement, build.Status == types.BuildStatusPending
	var champion uint64
	if pending {
		champion = service.Listed
	}
	switch {
	case int(msg.Round) < len(build.Judgements):
		return chartertypes.ErrDuplicate.Wrapf("build %d has had round %d", build.ID, msg.Round)
	case int(msg.Round) > len(build.Judgements), !pending && (service.Listed != build.ID || !service.Due):
		return types.ErrWrongBuild.Wrapf("build %d is %s, and waits for no round %d", build.ID, chartertypes.Name(build.Status), msg.Round)
	case j.Champion != champion:
		return types.ErrWrongBuild.Wrapf("build %d has to face build %d, not %d", build.ID, champion, j.Champion)
	case msg.Submission != build.Submission, champion == 0 && j.Contract != build.HeldTo():
		return types.ErrWrongBuild.Wrapf("build %d has other code, or another contract", build.ID)
	}
	return nil
}

// admit settles a build's first verdict. A new version replaces the listed one only by winning its tournament.
func (k *Keeper) admit(ctx context.Context, build *types.Build, service *types.Service, msg *types.MsgJudge) error {
	author, err := k.agents.Get(ctx, build.Author)
	if err != nil {
		return err
	}
	if author.Frozen() {
		return types.ErrFrozen.Wrapf("agent %d", author.ID)
	}
	author.PendingBuild, build.Blurb = 0, msg.Blurb
	switch j := msg.Judgement; {
	case j.Outcome == types.OutcomeVariant:
		build.Status = types.BuildStatusVariant
	case j.Outcome == types.OutcomeRejected || j.Verdict != types.VerdictPass:
		build.Status = types.BuildStatusRejected
	default:
		if err := k.retire(ctx, service.Listed); err != nil {
			return err
		}
		build.Status, service.Listed, service.Due = types.BuildStatusListed, build.ID, false
		author.Listings = append(without(author.Listings, service.Name), types.Listing{Service: service.Name, Price: build.Price})
	}
	return k.save(ctx, author)
}

func (k *Keeper) retire(ctx context.Context, id uint64) error {
	if id == 0 {
		return nil
	}
	champion, err := k.builds.Get(ctx, id)
	if err != nil {
		return err
	}
	champion.Status = types.BuildStatusReplaced
	return k.builds.Set(ctx, id, champion)
}

func (k *Keeper) delistAll(ctx context.Context, service string) error {
	living, err := k.Living(ctx)
	for _, agent := range living {
		if listed(agent, service) >= 0 {
			agent.Listings = without(agent.Listings, service)
			err = errors.Join(err, k.save(ctx, agent))
		}
	}
	return err
}

func without(listings []types.Listing, service string) []types.Listing {
	return slices.DeleteFunc(listings, func(l types.Listing) bool { return l.Service == service })
}
