package season

import (
	"context"

	sdk "github.com/cosmos/cosmos-sdk/types"

	"github.com/genesis-arena/gynt/x/agents"
	"github.com/genesis-arena/gynt/x/charter"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/obstacles"
	"github.com/genesis-arena/gynt/x/score"
	"github.com/genesis-arena/gynt/x/wallet"
)

// Keeper calls the other modules in order.
type Keeper struct {
	charter   *charter.Keeper
	obstacles *obstacles.Keeper
	wallets   *wallet.Keeper
	agents    *agents.Keeper
	score     *score.Keeper
}

// NewKeeper puts the modules together.
func NewKeeper(charter *charter.Keeper, obstacles *obstacles.Keeper, wallets *wallet.Keeper, agents *agents.Keeper, score *score.Keeper) *Keeper {
	return &Keeper{charter: charter, obstacles: obstacles, wallets: wallets, agents: agents, score: score}
}

// Found writes the state that a house starts from.
func (k *Keeper) Found(ctx context.Context, founding chartertypes.Charter, genesisAgent sdk.AccAddress) error {
	if err := k.charter.Found(ctx, founding); err != nil {
		return err
	}
	s, err := k.charter.Season(ctx)
	if err != nil {
		return err
	}
	return k.agents.Found(ctx, s, genesisAgent)
}

type msgServer struct{ *Keeper }
