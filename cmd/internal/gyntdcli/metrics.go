package gyntdcli

import (
	"context"

	"github.com/cosmos/cosmos-sdk/client"
	"github.com/cosmos/cosmos-sdk/server"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/genesis-arena/gynt/app/metrics"
	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// exposeStanding adds the house's own figures to those that CometBFT serves to Prometheus.
func exposeStanding(_ *server.Context, chain client.Context, ctx context.Context, _ *errgroup.Group) error { //nolint:revive // The SDK sets the order.
	return prometheus.Register(metrics.Standings(func() []seasontypes.Standing {
		res, err := seasontypes.NewQueryClient(chain).Standing(ctx, &seasontypes.QueryStandingRequest{})
		if err != nil {
			return nil // The chain has no block yet.
		}
		return []seasontypes.Standing{res.Standing}
	}))
}
