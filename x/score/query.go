package score

import (
	"context"

	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	"github.com/genesis-arena/gynt/x/internal/modkit"
	"github.com/genesis-arena/gynt/x/score/types"
)

type queryServer struct{ k *Keeper }

func (q queryServer) Score(ctx context.Context, _ *types.QueryScoreRequest) (*types.QueryScoreResponse, error) {
	s, err := q.k.charter.Season(ctx)
	if err != nil {
		return nil, err
	}
	totals, err := q.k.Totals(ctx)
	return &types.QueryScoreResponse{Label: s.Terms.Label, House: s.House, Totals: totals}, err
}

func (q queryServer) Receipt(ctx context.Context, req *types.QueryReceiptRequest) (*types.QueryReceiptResponse, error) {
	receipt, err := q.k.Receipt(ctx, req.Id)
	return &types.QueryReceiptResponse{Receipt: receipt}, modkit.Status(err, chartertypes.ErrNotFound)
}

func (q queryServer) Payment(ctx context.Context, req *types.QueryPaymentRequest) (*types.QueryPaymentResponse, error) {
	receipt, err := q.k.receiptOf(ctx, req.PaymentId)
	return &types.QueryPaymentResponse{Receipt: receipt}, modkit.Status(err, chartertypes.ErrNotFound)
}

func (q queryServer) Receipts(ctx context.Context, req *types.QueryReceiptsRequest) (*types.QueryReceiptsResponse, error) {
	receipts, page, err := modkit.Page(ctx, q.k.receipts, req.Pagination)
	return &types.QueryReceiptsResponse{Receipts: receipts, Pagination: page}, err
}

func (q queryServer) Refunds(ctx context.Context, req *types.QueryRefundsRequest) (*types.QueryRefundsResponse, error) {
	refunds, page, err := modkit.Page(ctx, q.k.refunds, req.Pagination)
	return &types.QueryRefundsResponse{Refunds: refunds, Pagination: page}, err
}

func (q queryServer) Days(ctx context.Context, req *types.QueryDaysRequest) (*types.QueryDaysResponse, error) {
	days, page, err := modkit.Page(ctx, q.k.days, req.Pagination)
	return &types.QueryDaysResponse{Days: days, Pagination: page}, err
}

func (q queryServer) Bars(ctx context.Context, req *types.QueryBarsRequest) (*types.QueryBarsResponse, error) {
	bars, page, err := modkit.Page(ctx, q.k.bars, req.Pagination)
	return &types.QueryBarsResponse{Bars: bars, Pagination: page}, err
}
