package arenacli

import (
	"fmt"
	"strings"

	"github.com/cosmos/gogoproto/proto"

	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/brain"
	"github.com/genesis-arena/gynt/internal/commitment"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	obstacletypes "github.com/genesis-arena/gynt/x/obstacles/types"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
	wallettypes "github.com/genesis-arena/gynt/x/wallet/types"
)

// sentence tells an event to a spectator. It returns nothing for the routine ones.
func sentence(terms *commitment.Commitment, event proto.Message) string {
	switch e := event.(type) {
	case *agenttypes.EventBorn:
		return fmt.Sprintf("agent %d is born to agent %d, with %s", e.Agent, e.Parent, render.Dollars(e.Endowment))
	case *agenttypes.EventUpgraded:
		return fmt.Sprintf("agent %d upgrades to level %d, and serves %d jobs a tick", e.Agent, e.Level, e.Capacity)
	case *agenttypes.EventDied:
		return fmt.Sprintf("agent %d dies (%s) after %s, having earned %s",
			e.Agent, words(chartertypes.Name(e.Fossil.Cause)), terms.Clock.Span(e.Fossil.Died-e.Born), render.Dollars(e.Fossil.Earned))
	case *agenttypes.EventRefused:
		return fmt.Sprintf("agent %d is refused under rule %s: %s", e.Refusal.Agent, e.Refusal.Rule, whyRefused(e.Refusal))
	case *agenttypes.EventBuild:
		return built(e.Build)
	case *obstacletypes.EventStruck:
		return struck(terms.Obstacles.Find(e.Strike.Scheduled.Kind))
	case *scoretypes.EventRefunded:
		return refunded(e.Refund)
	case *scoretypes.EventBarred:
		return fmt.Sprintf("payer %.10s is barred (%s)", e.Bar.Payer, chartertypes.Name(e.Bar.Cause))
	case *wallettypes.EventPayout:
		p := e.Payout
		return fmt.Sprintf("payout %d, of %s from agent %d to %s, is %s", p.ID, render.Dollars(p.Amount), p.Agent, p.Payee, chartertypes.Name(p.Status))
	case *chartertypes.EventLogged:
		return fmt.Sprintf("%s: %s", logged(e.Entry), e.Entry.Reason)
	}
	return ""
}

func built(b agenttypes.Build) string {
	name := fmt.Sprintf("%s (build %d)", b.Service, b.ID)
	switch last := b.Latest(); {
	case b.Status == agenttypes.BuildStatusPending:
		return fmt.Sprintf("agent %d builds %s, to sell at %s", b.Author, name, render.Dollars(b.Price))
	case b.Status == agenttypes.BuildStatusWithdrawn:
		return name + " is withdrawn before it is judged"
	case len(b.Judgements) > 1:
		return fmt.Sprintf("the judge tries %s again: %s, so it is %s", name, words(chartertypes.Name(last.Verdict)), chartertypes.Name(b.Status))
	case last.Outcome == agenttypes.OutcomePromoted:
		return fmt.Sprintf("%s wins its tournament, and replaces build %d", name, last.Champion)
	case last.Champion != 0:
		return fmt.Sprintf("%s does not beat build %d: %s", name, last.Champion, chartertypes.Name(last.Outcome))
	case b.Status == agenttypes.BuildStatusListed:
		return fmt.Sprintf("the judge passes %s, and it is listed: %s", name, b.Blurb.Description)
	default:
		return fmt.Sprintf("the judge fails %s: %s", name, words(chartertypes.Name(last.Verdict)))
	}
}

func struck(o commitment.Obstacle) string {
	switch o.Kind {
	case commitment.Audit:
		return fmt.Sprintf("an Audit charges %s for each listing", o.Fee)
	case commitment.Blackout:
		return fmt.Sprintf("a Blackout stops all orders for %s", o.Lasts)
	case commitment.ComputeStorm:
		return fmt.Sprintf("a Compute Storm puts compute at %d%% for %s", o.Percent, o.Lasts)
	case commitment.Drought:
		return fmt.Sprintf("a Drought turns away %d%% of customers for %s", o.Percent, o.Lasts)
	case commitment.HuntTheLeader:
		return fmt.Sprintf("Hunt the Leader puts upkeep at %d%% for %s", o.Percent, o.Lasts)
	case commitment.SpamFlood:
		return fmt.Sprintf("a Spam Flood takes %d%% of capacity for %s", o.Percent, o.Lasts)
	default:
		return fmt.Sprintf("Tax Day takes %d%% of each balance", o.Percent)
	}
}

func refunded(r scoretypes.Refund) string {
	text := fmt.Sprintf("%s of receipt %d is refunded (%s)", render.Dollars(r.Amount), r.Receipt, words(chartertypes.Name(r.Cause)))
	switch {
	case r.ScoreLost > 0:
		return fmt.Sprintf("%s, and %s comes off the score", text, render.Dollars(r.ScoreLost))
	case r.AfterFinal:
		return text + "; the standings are frozen, so it is shown beside the score"
	}
	return text
}

// logged says what an entry of the public log is about.
func logged(e chartertypes.LogEntry) string {
	what := words(chartertypes.Name(e.Kind))
	switch {
	case e.Scope == chartertypes.ScopeHouse:
		return what + " of the house"
	case e.Agent != 0:
		return fmt.Sprintf("%s of %s %d", what, chartertypes.Name(e.Scope), e.Agent)
	case e.Reference != "":
		return fmt.Sprintf("%s (%s: %s)", what, e.Subject, e.Reference)
	case e.Kind == chartertypes.LogKindEnd:
		return fmt.Sprintf("%s (%s)", what, words(e.Subject))
	case e.Subject != "":
		return fmt.Sprintf("%s (%s)", what, e.Subject)
	}
	return what
}

// asked says what a decision asked for.
func asked(d agenttypes.Decision) string {
	parts := []string{d.Action, d.Service}
	if d.Price != 0 {
		parts = append(parts, "at", d.Price.String())
	}
	if d.Amount != 0 {
		parts = append(parts, d.Amount.String())
	}
	if d.To != 0 {
		parts = append(parts, fmt.Sprint("to agent ", d.To))
	}
	if d.Payee != "" {
		parts = append(parts, "to", d.Payee)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

// whyRefused adds the cause to a chain's own words, where only the runner knew it.
func whyRefused(r agenttypes.Refusal) string {
	return r.Reason + onlyIf(r.Asked.Action == brain.Unreadable, " ("+r.Asked.Reason+")")
}
