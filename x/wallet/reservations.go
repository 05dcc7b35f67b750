package wallet

import (
	"cmp"
	"context"

	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/wallet/types"
)

// Reserve sets aside the most that a call can cost, within the agent's cap for the day (rule 4.3). The house's credit pays for model calls first.
func (k *Keeper) Reserve(ctx context.Context, s chartertypes.Season, agent types.AgentID, amount types.USD, creditFirst bool) (types.Reservation, error) {
	r := types.Reservation{Amount: amount, Day: s.Day()}
	err := k.post(ctx, s, agent, func(l *types.Ledger, w *types.Wallet) error {
		if creditFirst {
			r.FromCredit = move(&l.Credit, &l.ReservedCredit, amount)
		}
		if err := cmp.Or(count(s, w, amount), afford(w, amount-r.FromCredit)); err != nil {
			return err
		}
		move(&w.Balance, &w.Reserved, amount-r.FromCredit)
		return nil
	})
	return r, err
}

// Settle bills what a call really cost, which is at most what was reserved, and gives the rest back to where it came from.
func (k *Keeper) Settle(ctx context.Context, s chartertypes.Season, agent types.AgentID, r types.Reservation, cost types.USD) error {
	return k.post(ctx, s, agent, func(l *types.Ledger, w *types.Wallet) error {
		fromCredit := move(&l.ReservedCredit, &l.Bills, min(cost, r.FromCredit))
		fromBalance := move(&w.Reserved, &l.Bills, cost-fromCredit)
		move(&l.ReservedCredit, &l.Credit, r.FromCredit-fromCredit)
		move(&w.Reserved, &w.Balance, r.Amount-r.FromCredit-fromBalance)
		if w.SpentDay == r.Day {
			w.Spent -= r.Amount - cost
		}
		return nil
	})
}
