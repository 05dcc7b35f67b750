package charter

import (
	"context"

	sdk "github.com/cosmos/cosmos-sdk/types"

	"github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/internal/modkit"
)

// Publish adds an entry to the public log, stamped with the tick and the block (rule 9.2).
func (k *Keeper) Publish(ctx context.Context, s types.Season, entry types.LogEntry) error {
	id, err := modkit.NextID(ctx, k.logged)
	if err != nil {
		return err
	}
	entry.ID, entry.Tick, entry.Height = id, s.Now(), sdk.UnwrapSDKContext(ctx).BlockHeight()
	if err := k.log.Set(ctx, id, entry); err != nil {
		return err
	}
	return modkit.Emit(ctx, &types.EventLogged{Entry: entry})
}
