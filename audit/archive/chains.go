package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	cmtproto "github.com/cometbft/cometbft/proto/tendermint/types"
	cmttypes "github.com/cometbft/cometbft/types"
	"golang.org/x/sync/errgroup"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/internal/commitment"
)

// batch is how many of a house's blocks are fetched before the next house has its turn.
const batch = 2 * client.Connections

// Chains is the record that four nodes or stopped homes hold. It implements
// Source, and each call of Blocks goes on to wherever the chains are by then.
type Chains struct {
	opening   Opening
	histories map[commitment.House]client.History
	yielded   map[commitment.House]int64
	dropped   map[commitment.House]bool
}

// FromChains returns the record of a season, from the history that is said to be each house's.
func FromChains(ctx context.Context, canonical []byte, histories map[commitment.House]client.History) (*Chains, error) {
	c := &Chains{
		opening: Opening{canonical, map[commitment.House][]byte{}}, histories: histories,
		yielded: map[commitment.House]int64{}, dropped: map[commitment.House]bool{},
	}
	for _, house := range commitment.Houses() {
		if histories[house] == nil {
			return nil, fmt.Errorf("a season's record needs all four houses, and no node serves %s", house)
		}
		var err error
		if c.opening.Genesis[house], err = histories[house].Genesis(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", house, err)
		}
	}
	return c, nil
}

// Opening implements Source.
func (c *Chains) Opening() Opening { return c.opening }

// Drop implements Source.
func (c *Chains) Drop(house commitment.House) { c.dropped[house] = true }

// Continue reads on from other copies of the same chains.
func (c *Chains) Continue(histories map[commitment.House]client.History) { c.histories = histories }

// Blocks implements Source. After an error it can be called again, and loses no block.
func (c *Chains) Blocks(ctx context.Context) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		if err := c.blocks(ctx, func(b Block) bool { return yield(b, nil) }); err != nil && !errors.Is(err, errStopped) {
			yield(Block{}, err)
		}
	}
}

func (c *Chains) blocks(ctx context.Context, yield func(Block) bool) error {
	// The ends are fixed first, so that all four are of about the same moment.
	ends := map[commitment.House]int64{}
	for _, house := range commitment.Houses() {
		first, last, err := c.histories[house].Heights(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", house, err)
		}
		// What a node has pruned is passed over, for the reader to miss.
		c.yielded[house], ends[house] = max(c.yielded[house], first-1), last
	}
	for more := true; more; {
		more = false
		for _, house := range commitment.Houses() {
			if c.dropped[house] {
				continue
			}
			blocks, err := c.fetch(ctx, house, min(batch, ends[house]-c.yielded[house]))
			if err != nil {
				return fmt.Errorf("%s: %w", house, err)
			}
			for _, block := range blocks {
				more = true
				if c.yielded[house]++; !yield(block) {
					return errStopped
				}
			}
		}
	}
	return nil
}

// fetch returns a house's next blocks. Each block holds the commit of the one before, so only the last needs its own request.
func (c *Chains) fetch(ctx context.Context, house commitment.House, count int64) ([]Block, error) {
	if count <= 0 {
		return nil, ctx.Err()
	}
	history, first, blocks := c.histories[house], c.yielded[house]+1, make([]Block, count)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(client.Connections)
	for i := range count {
		group.Go(func() error {
			block, err := history.Block(ctx, first+i)
			if err == nil && block.Height != first+i {
				err = fmt.Errorf("asked for block %d, its node gives block %d", first+i, block.Height)
			}
			if err == nil {
				blocks[i].House = house
				blocks[i].Block, err = encode(block)
			}
			return cmp.Or(err, context.Cause(ctx))
		})
	}
	group.Go(func() error {
		signed, err := history.SignedHeader(ctx, first+count-1)
		if err == nil {
			blocks[count-1].Commit = signed.Commit.ToProto()
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range count - 1 {
		blocks[i].Commit = blocks[i+1].Block.LastCommit
	}
	return blocks, nil
}

// encode survives a node that sends evidence with parts left out.
func encode(block *cmttypes.Block) (encoded *cmtproto.Block, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("block %d is malformed: %v", block.Height, cause)
		}
	}()
	return block.ToProto()
}
