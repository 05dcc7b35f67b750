// Package modkit holds the SDK wiring and the small store helpers that all the modules share.
package modkit

import (
	"context"
	"encoding/json"
	"fmt"

	"cosmossdk.io/collections"
	"cosmossdk.io/core/genesis"
	"github.com/cosmos/cosmos-sdk/client"
	"github.com/cosmos/cosmos-sdk/codec"
	codectypes "github.com/cosmos/cosmos-sdk/codec/types"
	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/cosmos/cosmos-sdk/types/msgservice"
	"github.com/grpc-ecosystem/grpc-gateway/runtime"
	"google.golang.org/grpc"
)

// Basic implements module.AppModule from a module's generated code.
type Basic struct {
	ModuleName string
	Msgs       *grpc.ServiceDesc
	Gateway    func(client.Context, *runtime.ServeMux) error
}

// Name implements module.AppModuleBasic.
func (b Basic) Name() string { return b.ModuleName }

// IsAppModule implements appmodule.AppModule.
func (Basic) IsAppModule() {}

// IsOnePerModuleType implements appmodule.AppModule.
func (Basic) IsOnePerModuleType() {}

// RegisterLegacyAminoCodec implements module.AppModuleBasic. Nothing here is signed with Amino.
func (Basic) RegisterLegacyAminoCodec(*codec.LegacyAmino) {}

// RegisterInterfaces implements module.AppModuleBasic.
func (b Basic) RegisterInterfaces(registry codectypes.InterfaceRegistry) {
	msgservice.RegisterMsgServiceDesc(registry, b.Msgs)
}

// RegisterGRPCGatewayRoutes implements module.AppModuleBasic.
func (b Basic) RegisterGRPCGatewayRoutes(ctx client.Context, mux *runtime.ServeMux) {
	Must(b.Gateway(ctx, mux))
}

// Genesis implements module.HasGenesis from a module's schema. A module's genesis is
// every collection that it declares, so an export cannot leave state behind.
type Genesis struct{ Schema collections.Schema }

// DefaultGenesis returns the module's collections, empty.
func (g Genesis) DefaultGenesis(codec.JSONCodec) json.RawMessage {
	var target genesis.RawJSONTarget
	Must(g.Schema.DefaultGenesis(target.Target()))
	return mustJSON(&target)
}

// ValidateGenesis checks that the data is exactly the module's collections.
func (g Genesis) ValidateGenesis(_ codec.JSONCodec, _ client.TxEncodingConfig, data json.RawMessage) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	declared := g.Schema.ListCollections()
	for _, collection := range declared {
		if given[collection.GetName()] == nil {
			return fmt.Errorf("the collection %s is missing", collection.GetName())
		}
	}
	if len(given) != len(declared) {
		return fmt.Errorf("it has %d collections, and the module has %d", len(given), len(declared))
	}
	source, err := genesis.SourceFromRawJSON(data)
	if err != nil {
		return err
	}
	return g.Schema.ValidateGenesis(source)
}

// InitGenesis loads data that has passed ValidateGenesis.
func (g Genesis) InitGenesis(ctx sdk.Context, _ codec.JSONCodec, data json.RawMessage) {
	source, err := genesis.SourceFromRawJSON(data)
	Must(err)
	Must(g.Schema.InitGenesis(ctx, source))
}

// ExportGenesis writes out every collection.
func (g Genesis) ExportGenesis(ctx sdk.Context, _ codec.JSONCodec) json.RawMessage {
	var target genesis.RawJSONTarget
	Must(g.Schema.ExportGenesis(ctx, target.Target()))
	return mustJSON(&target)
}

func mustJSON(target *genesis.RawJSONTarget) json.RawMessage {
	data, err := target.JSON()
	Must(err)
	return data
}

// MustBuild finishes a keeper's schema.
func MustBuild(builder *collections.SchemaBuilder) collections.Schema {
	schema, err := builder.Build()
	Must(err)
	return schema
}

// Must panics on an error. It is for wiring and genesis, where the SDK's interfaces
// return none; no block or transaction reaches it.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

// Emit emits a typed event.
func Emit(ctx context.Context, event sdk.Msg) error {
	return sdk.UnwrapSDKContext(ctx).EventManager().EmitTypedEvent(event)
}
