package app

import (
	"io"
	"sync"
	"sync/atomic"

	"cosmossdk.io/store/cachekv"
	"cosmossdk.io/store/rootmulti"
	storetypes "cosmossdk.io/store/types"
	abci "github.com/cometbft/cometbft/abci/types"
	"github.com/cosmos/cosmos-sdk/baseapp"
	sdk "github.com/cosmos/cosmos-sdk/types"
)

// rootStore is the SDK's multistore, less two costs that BaseApp pays again and again: hashing
// the last commit whenever it is named, and branching every store where a transaction uses one or two.
type rootStore struct {
	*rootmulti.Store

	last atomic.Pointer[committed]
	// changing is held while a block's writes go into the trees. Until then the block only reads them, as CheckTx does.
	changing sync.RWMutex
}

// install is a BaseApp's option.
func (r *rootStore) install(app *baseapp.BaseApp) {
	r.Store, _ = app.CommitMultiStore().(*rootmulti.Store)
	app.SetCMS(r)
	// BaseApp does this only for a store of the SDK's own type.
	app.SetPrecommiter(func(ctx sdk.Context) { r.SetCommitHeader(ctx.BlockHeader()) })
}

// CheckTx may run beside any other call but itself and Commit, both of which CometBFT's mempool keeps out.
func (app *App) CheckTx(req *abci.RequestCheckTx) (*abci.ResponseCheckTx, error) {
	app.root.changing.RLock()
	defer app.root.changing.RUnlock()
	return app.BaseApp.CheckTx(req)
}

// Simulate may run beside any other call, as gRPC's does. Beside a block's writes, it could put a stale value
// into the cache between blocks, which the next block would then read.
func (app *App) Simulate(tx []byte) (sdk.GasInfo, *sdk.Result, error) {
	app.root.changing.RLock()
	defer app.root.changing.RUnlock()
	return app.BaseApp.Simulate(tx)
}

// Commit keeps simulations out, since it replaces the state that they read.
func (app *App) Commit() (*abci.ResponseCommit, error) {
	app.root.changing.Lock()
	defer app.root.changing.Unlock()
	return app.BaseApp.Commit()
}

// CommitMultiStore returns the SDK's own store, which its commands for pruning and rolling back expect.
func (app *App) CommitMultiStore() storetypes.CommitMultiStore {
	app.root.last.Store(nil) // The caller may change which commit is the last.
	return app.root.Store
}

func (r *rootStore) WorkingHash() []byte {
	r.changing.Lock()
	defer r.changing.Unlock()
	return r.Store.WorkingHash()
}

func (r *rootStore) Commit() storetypes.CommitID {
	id := r.Store.Commit()
	r.last.Store(&committed{Store: r.Store, id: id})
	return id
}

func (r *rootStore) LastCommitID() storetypes.CommitID {
	if last := r.last.Load(); last != nil {
		return last.id
	}
	return r.Store.LastCommitID()
}

func (r *rootStore) LatestVersion() int64 { return r.LastCommitID().Version }

func (r *rootStore) CacheMultiStore() storetypes.CacheMultiStore {
	if r.TracingEnabled() {
		return r.Store.CacheMultiStore()
	}
	return trunk{&branch{MultiStore: r.Store}, &r.changing}
}

// trunk is a branch of the trees themselves.
type trunk struct {
	*branch

	changing sync.Locker
}

func (t trunk) Write() {
	t.changing.Lock()
	defer t.changing.Unlock()
	t.branch.Write()
}

// branch holds back the writes to a multistore. It branches each store when that is first used.
type branch struct {
	storetypes.MultiStore

	mu     sync.Mutex
	opened []openedStore
}

type openedStore struct {
	key   storetypes.StoreKey
	store *cachekv.Store
}

func (b *branch) GetKVStore(key storetypes.StoreKey) storetypes.KVStore {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, o := range b.opened {
		if o.key == key {
			return o.store
		}
	}
	store := cachekv.NewStore(b.MultiStore.GetKVStore(key))
	b.opened = append(b.opened, openedStore{key, store})
	return store
}

func (b *branch) GetStore(key storetypes.StoreKey) storetypes.Store { return b.GetKVStore(key) }

func (b *branch) CacheMultiStore() storetypes.CacheMultiStore { return &branch{MultiStore: b} }

func (b *branch) CacheWrap() storetypes.CacheWrap { return &branch{MultiStore: b} }

func (b *branch) CacheWrapWithTrace(io.Writer, storetypes.TraceContext) storetypes.CacheWrap {
	return b.CacheWrap()
}

func (b *branch) Write() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, o := range b.opened {
		o.store.Write()
	}
}
