package obstacles

import (
	"context"
	"errors"

	"cosmossdk.io/collections"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/genesis-arena/gynt/x/internal/modkit"
	"github.com/genesis-arena/gynt/x/obstacles/types"
)

type queryServer struct{ k *Keeper }

func (q queryServer) Draw(ctx context.Context, _ *types.QueryDrawRequest) (*types.QueryDrawResponse, error) {
	draw, err := q.k.draw.Get(ctx)
	if err != nil {
		return modkit.OrZero(&types.QueryDrawResponse{}, err)
	}
	schedule, err := modkit.Values(ctx, q.k.schedule)
	return &types.QueryDrawResponse{Draw: &draw, Schedule: schedule}, err
}

func (q queryServer) Strikes(ctx context.Context, req *types.QueryStrikesRequest) (*types.QueryStrikesResponse, error) {
	strikes, page, err := modkit.Page(ctx, q.k.strikes, req.Pagination)
	return &types.QueryStrikesResponse{Strikes: strikes, Pagination: page}, err
}

func (q queryServer) Votes(ctx context.Context, req *types.QueryVotesRequest) (*types.QueryVotesResponse, error) {
	votes, page, err := modkit.Page(ctx, q.k.votes, req.Pagination)
	return &types.QueryVotesResponse{Votes: votes, Pagination: page}, err
}

func (q queryServer) Relics(ctx context.Context, req *types.QueryRelicsRequest) (*types.QueryRelicsResponse, error) {
	relics, page, err := modkit.Page(ctx, q.k.relics, req.Pagination)
	return &types.QueryRelicsResponse{Relics: relics, Pagination: page}, err
}

func (q queryServer) Weather(ctx context.Context, _ *types.QueryWeatherRequest) (*types.QueryWeatherResponse, error) {
	weather, err := q.k.Weather(ctx)
	return &types.QueryWeatherResponse{Weather: weather}, err
}

func (q queryServer) DayEnd(ctx context.Context, req *types.QueryDayEndRequest) (*types.QueryDayEndResponse, error) {
	dayEnd, err := q.k.dayEnds.Get(ctx, req.Day)
	if errors.Is(err, collections.ErrNotFound) {
		return nil, status.Errorf(codes.NotFound, "day %d has not been attested", req.Day)
	}
	return &types.QueryDayEndResponse{DayEnd: dayEnd, Leaders: dayEnd.Leaders(), Last: dayEnd.Last()}, err
}
