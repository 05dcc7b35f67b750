// Package runner plays a season on a stepped clock. In each tick it observes the four houses,
// asks each agent's brain, signs with the agent's own key, submits, and confirms.
//
// A tick is one ordered batch per house, planned from the tick's opening state and saved before
// it is sent. So a season reaches the same state wherever blocks are cut, and whenever it is killed.
package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	abci "github.com/cometbft/cometbft/abci/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
	"golang.org/x/sync/errgroup"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/internal/brain"
	"github.com/genesis-arena/gynt/internal/commitment"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// Brain decides an agent's turn from its observation alone.
type Brain interface {
	Decide(ctx context.Context, observation brain.Observation) (brain.Decision, error)
}

// World is everyone outside the houses: customers, the operator and the cosigner.
type World interface {
	// Act returns what they do in each house in this tick, and what to remember for the next.
	// It must depend on nothing but its arguments.
	Act(houses []State, memory json.RawMessage) ([]Batch, json.RawMessage, error)
}

// Keys holds one house's keys.
type Keys interface {
	Key(signer Signer) (client.Key, error)
}

// Signer names a key: a role's, or else that of the agent that Parent cloned in Turn.
// The zero Signer is the genesis agent.
type Signer struct {
	Role   chartertypes.Role    `json:"role,omitempty"`
	Parent chartertypes.AgentID `json:"parent,omitempty"`
	Turn   uint64               `json:"turn,omitempty"`
}

// Tx is a transaction that is planned but not signed.
type Tx struct {
	Signer Signer
	Msgs   []sdk.Msg
}

// As plans a role's transaction.
func As(role chartertypes.Role, msgs ...sdk.Msg) Tx { return Tx{Signer{Role: role}, msgs} }

// Batch is one house's transactions for one tick, in order.
type Batch []Tx

// House is a chain, and the keys that sign for it.
type House struct {
	Client *client.Client
	Keys   Keys
}

// State is a house as a tick opens.
type State struct {
	chartertypes.Season
	seasontypes.Snapshot

	Roles chartertypes.Roles

	view client.View
}

// Report is what one step did.
type Report struct {
	// Events holds each house's events, in order.
	Events [][]abci.Event
	// Rejected is the planned transactions that a chain turned down, as one does after the operator steps in.
	Rejected []error
}

// Runner plays one season.
type Runner struct {
	houses  []House
	brain   Brain
	world   World
	journal *journal
}

// New returns a runner for the four houses, in alphabetical order. It keeps its
// journal in a file, and carries on from there if the file exists.
func New(houses []House, brain Brain, world World, journalPath string) (*Runner, error) {
	if !slices.EqualFunc(houses, commitment.Houses(), func(h House, name commitment.House) bool { return h.Client.House() == name }) {
		return nil, errors.New("a runner needs the four houses, in alphabetical order")
	}
	if houses[0].Client.Terms().Clock.Mode != commitment.Stepped {
		return nil, errors.New("the runner steps the clock, and this season runs on the wall clock")
	}
	journal, err := openJournal(journalPath)
	return &Runner{houses: houses, brain: brain, world: world, journal: journal}, err
}

// Observe returns the present state of the four houses.
func (r *Runner) Observe(ctx context.Context) ([]State, error) {
	states := make([]State, len(r.houses))
	for i, house := range r.houses {
		view, err := house.Client.Latest(ctx)
		if err != nil {
			return nil, err
		}
		snapshot, err := view.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		season := chartertypes.Season{Terms: house.Client.Terms(), House: house.Client.House(), Clock: snapshot.Standing.Clock}
		states[i] = State{Season: season, Snapshot: snapshot, Roles: house.Client.Roles(), view: view}
	}
	return states, nil
}

// Over reports whether every house's standings are frozen.
func Over(states []State) bool {
	return !slices.ContainsFunc(states, func(s State) bool { return !s.Clock.Closed() })
}

// Reached reports whether every house has opened a tick.
func Reached(states []State, tick chartertypes.Tick) bool { return earliest(states) > tick }

// Step plays the tick that Observe found, or finishes one that was interrupted.
func (r *Runner) Step(ctx context.Context, states []State) (Report, error) {
	batches, err := r.plan(ctx, states)
	if err != nil {
		return Report{}, err
	}
	report := Report{Events: make([][]abci.Event, len(r.houses))}
	rejected := make([][]error, len(r.houses))
	var group errgroup.Group
	for i, house := range r.houses {
		group.Go(func() (err error) {
			if report.Events[i], rejected[i], err = submit(ctx, house, batches[i]); err != nil {
				return fmt.Errorf("%s: %w", house.Client.House(), err)
			}
			return nil
		})
	}
	err = group.Wait()
	report.Rejected = slices.Concat(rejected...)
	return report, err
}

// submit signs, sends and confirms a batch. Its last transaction moves the season on, and must not be lost.
func submit(ctx context.Context, house House, batch Batch) (events []abci.Event, rejected []error, err error) {
	txs := make([]client.Tx, len(batch))
	for i, tx := range batch {
		key, err := house.Keys.Key(tx.Signer)
		if err != nil {
			return nil, nil, err
		}
		txs[i] = client.NewTx(key, tx.Msgs...)
	}
	results, err := house.Client.Send(ctx, txs...)
	for i, result := range results {
		switch {
		case result.Err == nil:
			events = append(events, result.Events...)
		case errors.Is(result.Err, chartertypes.ErrDuplicate), errors.Is(result.Err, chartertypes.ErrWrongPhase):
			// It landed before a crash, or the season ended under it.
		case i == len(results)-1:
			return nil, nil, result.Err
		default:
			rejected = append(rejected, fmt.Errorf("%s: %w", house.Client.House(), result.Err))
		}
	}
	return events, rejected, err
}
