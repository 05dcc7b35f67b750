package app

import (
	"fmt"

	abci "github.com/cometbft/cometbft/abci/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
)

// CheckProposal returns an error for transactions that no honest mempool could have held together.
// Validators vote against such a block, so an auditor need not spend memory on one either.
func CheckProposal[Tx ~[]byte](txs []Tx) error {
	if len(txs) > MaxBlockMessages {
		return fmt.Errorf("it has %d transactions, and the limit is %d", len(txs), MaxBlockMessages)
	}
	for i, tx := range txs {
		if len(tx) > roleBytes {
			return fmt.Errorf("its transaction %d has %d bytes, and the limit is %d", i, len(tx), roleBytes)
		}
	}
	return nil
}

func processProposal(ctx sdk.Context, req *abci.RequestProcessProposal) (*abci.ResponseProcessProposal, error) {
	status := abci.ResponseProcessProposal_ACCEPT
	if err := CheckProposal(req.Txs); err != nil {
		ctx.Logger().Error("a proposed block is refused", "height", req.Height, "cause", err)
		status = abci.ResponseProcessProposal_REJECT
	}
	return &abci.ResponseProcessProposal{Status: status}, nil
}
