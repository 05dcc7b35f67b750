// Package node runs a house's chain inside this process, from a home that gyntd opens as it is.
package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"cosmossdk.io/log"
	"cosmossdk.io/store"
	pruningtypes "cosmossdk.io/store/pruning/types"
	cmtconfig "github.com/cometbft/cometbft/config"
	"github.com/cometbft/cometbft/crypto"
	"github.com/cometbft/cometbft/p2p"
	"github.com/cometbft/cometbft/privval"
	dbm "github.com/cosmos/cosmos-db"
	"github.com/cosmos/cosmos-sdk/baseapp"
	serverconfig "github.com/cosmos/cosmos-sdk/server/config"
	genutiltypes "github.com/cosmos/cosmos-sdk/x/genutil/types"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/internal/atomicfile"
)

// The Cosmos SDK's usual ports.
const (
	p2pPort  = 26656
	rpcPort  = 26657
	grpcPort = 9090
	restPort = 1317
)

// ErrInUse reports a home whose database another process has open.
var ErrInUse = errors.New("another process has this home open")

// Home is the path of a node's folder.
type Home string

// Identity is the keys that make a node what it is.
type Identity struct {
	Validator crypto.PrivKey
	Peer      crypto.PrivKey
}

// CometConfig returns CometBFT's settings for a house. Every port is the usual one plus an
// offset, so that several nodes fit on one machine, and every listener binds loopback.
func CometConfig(portOffset int) *cmtconfig.Config {
	cfg := cmtconfig.DefaultConfig()
	cfg.P2P.ListenAddress = loopback(p2pPort + portOffset)
	cfg.RPC.ListenAddress = RPCAddress(portOffset)
	cfg.Consensus.TimeoutCommit = 500 * time.Millisecond
	// A block carries the time of the commit before it, so the wall clock needs regular empty ones.
	cfg.Consensus.CreateEmptyBlocks = false
	cfg.Consensus.CreateEmptyBlocksInterval = time.Second
	cfg.Mempool.Size = app.MaxBlockMessages
	return cfg
}

// AppConfig returns the SDK's settings for a house.
func AppConfig(portOffset int) *serverconfig.Config {
	cfg := serverconfig.DefaultConfig()
	cfg.MinGasPrices = "0uusd"
	cfg.Pruning = pruningtypes.PruningOptionNothing
	// On goleveldb every query fails while any store is empty.
	cfg.AppDBBackend = string(dbm.PebbleDBBackend)
	cfg.IAVLDisableFastNode = true
	cfg.GRPC.Address = fmt.Sprintf("127.0.0.1:%d", grpcPort+portOffset)
	cfg.API.Enable, cfg.API.Address = true, loopback(restPort+portOffset)
	return cfg
}

// RPCAddress returns where gyntd serves CometBFT's RPC from a home with this port offset.
func RPCAddress(portOffset int) string { return loopback(rpcPort + portOffset) }

func loopback(port int) string { return fmt.Sprintf("tcp://127.0.0.1:%d", port) }

// Write fills a new home.
func (h Home) Write(genesis *genutiltypes.AppGenesis, id Identity, portOffset int) (err error) {
	// CometBFT and the SDK panic when they cannot write a file.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("writing %s: %v", h, cause)
		}
	}()
	for _, folder := range []string{cmtconfig.DefaultConfigDir, cmtconfig.DefaultDataDir} {
		if err := os.MkdirAll(h.path(folder), fs.FileMode(cmtconfig.DefaultDirPerm)); err != nil {
			return err
		}
	}

	cfg := CometConfig(portOffset).SetRoot(string(h))
	cfg.Moniker = genesis.ChainID
	cmtconfig.WriteConfigFile(h.path(cmtconfig.DefaultConfigDir, "config.toml"), cfg)
	serverconfig.WriteConfigFile(h.path(cmtconfig.DefaultConfigDir, "app.toml"), AppConfig(portOffset))
	privval.NewFilePV(id.Validator, cfg.PrivValidatorKeyFile(), cfg.PrivValidatorStateFile()).Save()

	clientConfig := fmt.Appendf(nil, "chain-id = %q\nkeyring-backend = \"test\"\noutput = \"text\"\nnode = %q\nbroadcast-mode = \"sync\"\n",
		genesis.ChainID, cfg.RPC.ListenAddress)
	return errors.Join(
		atomicfile.Write(h.path(cmtconfig.DefaultConfigDir, "client.toml"), clientConfig, atomicfile.Public),
		(&p2p.NodeKey{PrivKey: id.Peer}).SaveAs(cfg.NodeKeyFile()),
		genesis.SaveAs(cfg.GenesisFile()),
	)
}

// Genesis reads the home's genesis file.
func (h Home) Genesis() (*genutiltypes.AppGenesis, error) {
	return genutiltypes.AppGenesisFromFile(h.path(cmtconfig.DefaultConfigDir, cmtconfig.DefaultGenesisJSONName))
}

func (h Home) path(parts ...string) string {
	return filepath.Join(append([]string{string(h)}, parts...)...)
}

func (h Home) openApp(logger log.Logger, chainID string) (*app.App, error) {
	db, err := dbm.NewDB("application", dbm.PebbleDBBackend, h.path(cmtconfig.DefaultDataDir))
	if errors.Is(err, syscall.EAGAIN) {
		return nil, fmt.Errorf("%s: %w", h, ErrInUse)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h, err)
	}
	application, err := newApp(logger, db, chainID)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", h, err), db.Close())
	}
	return application, nil
}

// newApp opens the app with the settings that AppConfig gives gyntd.
func newApp(logger log.Logger, db dbm.DB, chainID string) (*app.App, error) {
	return app.New(logger, db,
		baseapp.SetChainID(chainID),
		baseapp.SetPruning(pruningtypes.NewPruningOptions(pruningtypes.PruningNothing)),
		baseapp.SetIAVLDisableFastNode(true),
		baseapp.SetIAVLSyncPruning(true),
		baseapp.SetInterBlockCache(store.NewCommitKVStoreCacheManager()),
	)
}
