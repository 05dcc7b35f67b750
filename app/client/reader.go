// Package client queries a house's chain, and signs, broadcasts and confirms its transactions.
// It works the same with an embedded node and with a remote one.
package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	cmtbytes "github.com/cometbft/cometbft/libs/bytes"
	rpcclient "github.com/cometbft/cometbft/rpc/client"
	rpchttp "github.com/cometbft/cometbft/rpc/client/http"
	coretypes "github.com/cometbft/cometbft/rpc/core/types"
	"github.com/cosmos/gogoproto/proto"
	"google.golang.org/grpc"

	"github.com/genesis-arena/gynt/internal/commitment"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

const remoteTimeout = 30 * time.Second

// Source is the part of CometBFT's RPC client that answers queries.
type Source interface {
	ABCIInfo(ctx context.Context) (*coretypes.ResultABCIInfo, error)
	ABCIQueryWithOptions(ctx context.Context, path string, data cmtbytes.HexBytes, opts rpcclient.ABCIQueryOptions) (*coretypes.ResultABCIQuery, error)
}

// Remote returns the node whose CometBFT RPC is at a URL. It opens no connection yet.
func Remote(url string) (Node, error) {
	return rpchttp.NewWithTimeout(url, "/websocket", uint(remoteTimeout.Seconds()))
}

// Reader queries one house.
type Reader struct {
	source  Source
	charter chartertypes.Charter
	terms   *commitment.Commitment
}

// NewReader asks a node which house of which season it serves.
func NewReader(ctx context.Context, source Source) (*Reader, error) {
	r := &Reader{source: source}
	view, err := r.Latest(ctx)
	if err != nil {
		return nil, err
	}
	res, err := chartertypes.NewQueryClient(view).Charter(ctx, &chartertypes.QueryCharterRequest{})
	if err != nil {
		return nil, err
	}
	r.charter = res.Charter
	if r.terms, err = r.charter.Terms(); err != nil {
		return nil, err
	}
	return r, nil
}

// House returns the house's name.
func (r *Reader) House() chartertypes.House { return r.charter.House }

// Roles returns the addresses of the house's roles.
func (r *Reader) Roles() chartertypes.Roles { return r.charter.Roles }

// Terms returns the season's commitment.
func (r *Reader) Terms() *commitment.Commitment { return r.terms }

// Latest returns a view of the latest committed state.
func (r *Reader) Latest(ctx context.Context) (View, error) {
	height, err := latestHeight(ctx, r.source)
	return View{source: r.source, height: height}, err
}

func latestHeight(ctx context.Context, source Source) (int64, error) {
	info, err := source.ABCIInfo(ctx)
	if err != nil {
		return 0, err
	}
	return info.Response.LastBlockHeight, nil
}

// View is a house's state at one height, so that all its answers and pages agree with
// each other. It is also a connection for any generated query client.
type View struct {
	source Source
	height int64
}

// Invoke sends a query.
func (v View) Invoke(ctx context.Context, method string, args, reply any, _ ...grpc.CallOption) error {
	request, isRequest := args.(proto.Message)
	response, isResponse := reply.(proto.Message)
	if !isRequest || !isResponse {
		return fmt.Errorf("%s takes and returns protobuf messages", method)
	}
	data, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	res, err := v.source.ABCIQueryWithOptions(ctx, method, data, rpcclient.ABCIQueryOptions{Height: v.height})
	if err != nil {
		return err
	}
	if err := rejection(res.Response.Codespace, res.Response.Code, res.Response.Log); err != nil {
		return err
	}
	return proto.Unmarshal(res.Response.Value, response)
}

// NewStream completes the connection's interface. No query streams.
func (View) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, errors.ErrUnsupported
}
