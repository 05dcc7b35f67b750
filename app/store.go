package app

import (
	"io"
	"sync"
	"sync/atomic"

	"cosmossdk.io/store/cachekv"
	"cosmossdk.io/store/rootmulti"
	storetypes "cosmossdk.io/store/types"
	"github.com/cosmos/cosmos-sdk/baseapp"
	sdk "github.com/cosmos/cosmos-sdk/types"
)

// rootStore is the SDK's multistore, less two costs that BaseApp pays again and again: hashing
// the last commit whenever it is named, and branching every store where a transaction uses one or two.
type rootStore struct {
	*rootmulti.Store

	last atomic.Pointer[storetypes.CommitID]
}

// useRootStore is a BaseApp's option.
func useRootStore(app *baseapp.BaseApp) {
	if multi, ok := app.CommitMultiStore().(*rootmulti.Store); ok {
		app.SetCMS(&rootStore{Store: multi})
		// BaseApp does this only for a store of the SDK's own type.
		app.SetPrecommiter(func(ctx sdk.Context) { multi.SetCommitHeader(ctx.BlockHeader()) })
	}
}

// CommitMultiStore returns the SDK's own store, which its commands for pruning and rolling back expect.
func (app *App) CommitMultiStore() storetypes.CommitMultiStore {
	if root, ok := app.BaseApp.CommitMultiStore().(*rootStore); ok {
		return root.Store
	}
	return app.BaseApp.CommitMultiStore()
}

func (r *rootStore) Commit() storetypes.CommitID {
	id := r.Store.Commit()
	r.last.Store(&id)
	return id
}

func (r *rootStore) LastCommitID() storetypes.CommitID {
	if last := r.last.Load(); last != nil && last.Version == r.LatestVersion() {
		return *last
	}
	return r.Store.LastCommitID()
}

func (r *rootStore) CacheMultiStore() storetypes.CacheMultiStore {
	if r.TracingEnabled() {
		return r.Store.CacheMultiStore()
	}
	return &branch{MultiStore: r.Store}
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
