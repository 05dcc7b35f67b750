package rail

import (
	"context"
	"slices"
	"sync"

	sdk "github.com/cosmos/cosmos-sdk/types"

	"github.com/genesis-arena/gynt/app/client"
)

const (
	// MostPerTx is how many orders' messages share one transaction, and so one signature.
	MostPerTx = 32
	// inFlight is how many of a house's transactions may wait for a block. Messages are packed only
	// when all are waiting, so a quiet shop holds none back.
	inFlight = 2
)

// courier packs the messages of orders that are worked on at once into few transactions.
type courier struct {
	// post sends transactions in order, and waits for their results.
	post func(ctx context.Context, txs ...[]sdk.Msg) ([]client.Result, error)

	mu      sync.Mutex
	waiting []*parcel
	trips   int
}

type parcel struct {
	msg  sdk.Msg
	done chan error
}

// send returns what the chain made of a message, as if it had been sent by itself. All callers have the rail's own context.
func (c *courier) send(ctx context.Context, msg sdk.Msg) error {
	p := &parcel{msg, make(chan error, 1)}
	c.mu.Lock()
	if c.waiting = append(c.waiting, p); c.trips < inFlight {
		c.trips++
		go c.travel(ctx)
	}
	c.mu.Unlock()
	return <-p.done
}

// travel delivers until nothing waits.
func (c *courier) travel(ctx context.Context) {
	for load := c.load(); len(load) > 0; load = c.load() {
		for i, err := range c.deliver(ctx, load) {
			load[i].done <- err
		}
	}
}

func (c *courier) load() []*parcel {
	c.mu.Lock()
	defer c.mu.Unlock()
	load := slices.Clone(c.waiting[:min(len(c.waiting), MostPerTx)])
	if c.waiting = slices.Delete(c.waiting, 0, len(load)); len(load) == 0 {
		c.trips--
	}
	return load
}

// deliver returns each parcel's outcome. One message that fails undoes its whole transaction, and each then goes by itself.
func (c *courier) deliver(ctx context.Context, load []*parcel) []error {
	var msgs []sdk.Msg
	for _, p := range load {
		msgs = append(msgs, p.msg)
	}
	results, err := c.post(ctx, msgs)
	if err == nil && results[0].Err != nil && len(msgs) > 1 {
		results, err = c.post(ctx, slices.Collect(slices.Chunk(msgs, 1))...)
	}
	outcomes := make([]error, len(load))
	for i := range outcomes {
		if outcomes[i] = err; err == nil {
			outcomes[i] = results[min(i, len(results)-1)].Err
		}
	}
	return outcomes
}
