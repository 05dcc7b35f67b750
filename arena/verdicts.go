package arena

import (
	"context"
	"errors"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/audit"
	"github.com/genesis-arena/gynt/judge"
	"github.com/genesis-arena/gynt/judge/contract"
	"github.com/genesis-arena/gynt/judge/service"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
)

// Judge implements runner.Workshop.
func (w *Workshop) Judge(ctx context.Context, key client.Key, build, champion agenttypes.Build) (*agenttypes.MsgJudge, error) {
	s, err := w.submission(build)
	if err != nil {
		return nil, err
	}
	j := w.judgeOf(key)
	record, judged, err := w.try(ctx, j, s, champion)
	if unfit, ok := errors.AsType[*judge.UnfitError](err); ok {
		// The contract is the author's own, so its faults are too.
		record, judged = j.Refuse(s, unfit.Reason), s.Contract
	} else if err != nil {
		return nil, err
	}
	if err := w.keep(record, judged); err != nil {
		return nil, err
	}

	msg := &agenttypes.MsgJudge{Judge: key.Address(), Build: build.ID, Round: uint32(len(build.Judgements)), Submission: record.Submission}
	msg.Judgement = audit.JudgementOf(record, champion.ID)
	if record.Verdict == judge.Pass {
		msg.Blurb = audit.BlurbOf(s.Service)
	}
	return msg, nil
}

func (w *Workshop) submission(build agenttypes.Build) (s judge.Submission, err error) {
	s = judge.Submission{SaleAs: build.Service, Author: &judge.Author{Model: builtInModel, Attempts: 1}}
	if s.Service, err = read(w.documents, build.Submission, service.FromCanonical); err == nil {
		s.Contract, err = read(w.documents, build.HeldTo(), contract.FromCanonical)
	}
	return s, err
}

// try returns a build's record, and the contract that it is of.
func (w *Workshop) try(ctx context.Context, j *judge.Judge, s judge.Submission, champion agenttypes.Build) (*judge.Record, *contract.Contract, error) {
	// A challenger's own contract must stand by itself, before the champion's cases are added.
	if champion.ID == 0 || s.Contract.DistinctOutputs() < judge.LeastCases {
		record, err := j.Run(ctx, s)
		return record, s.Contract, err
	}
	holder, err := w.submission(champion)
	if err != nil {
		return nil, nil, err
	}
	t, err := j.Tournament(ctx, holder, s, judge.DefaultRuns)
	if err != nil {
		return nil, nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = w.documents.put(t.ChampionRecord.Canonical())
	return t.ChallengerRecord, t.Contract, err
}

// keep saves what a verdict will name.
func (w *Workshop) keep(record *judge.Record, judged *contract.Contract) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, recordErr := w.documents.put(record.Canonical())
	_, contractErr := w.documents.put(judged.Canonical())
	return errors.Join(recordErr, contractErr)
}
