package testutil

import (
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

// Offer has an agent offer a build of a service at $1, and returns it. Its code and its contract are named after the service.
func (h *House) Offer(author chartertypes.AgentID, service string) agenttypes.Build {
	h.t.Helper()
	code := h.newName(service)
	h.Do(author, agenttypes.Decision{
		Action: agenttypes.ActionBuild, Service: service, Price: Dollars("$1"), Submission: Hash(code), Contract: Hash("the contract of " + code),
	})
	builds := h.Builds()
	return builds[len(builds)-1]
}

// Verdict returns the judge's next word on a build, for its exact code and contract.
func (h *House) Verdict(id uint64, verdict agenttypes.Verdict) *agenttypes.MsgJudge {
	build := h.Builds()[id-1]
	msg := &agenttypes.MsgJudge{
		Judge: h.Address(chartertypes.Judge), Build: id, Round: uint32(len(build.Judgements)), Submission: build.Submission,
		Judgement: agenttypes.Judgement{Verdict: verdict, Contract: build.HeldTo(), Record: Hash(h.newName("record"))},
	}
	if verdict == agenttypes.VerdictPass {
		msg.Blurb = agenttypes.Blurb{Version: 1, Description: "It counts.", Cannot: "It cannot read."}
	}
	return msg
}

// Build offers a service and has it passed, and returns the build's id.
func (h *House) Build(author chartertypes.AgentID, service string) uint64 {
	h.t.Helper()
	id := h.Offer(author, service).ID
	h.Must(h.Send(chartertypes.Judge, h.Verdict(id, agenttypes.VerdictPass)))
	return id
}

// SellBuild pays $1 for a build of a service and delivers it, or returns why the chain takes no such order.
func (h *House) SellBuild(payer, service string, build uint64) error {
	order := h.Order(payer, "$1")
	order.Service, order.Build = service, build
	if err := h.Send(chartertypes.Rail, order); err != nil {
		return err
	}
	return h.Deliver(order.PaymentID)
}
