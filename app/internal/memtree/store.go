package memtree

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"cosmossdk.io/store/cachekv"
	pruningtypes "cosmossdk.io/store/pruning/types"
	storetypes "cosmossdk.io/store/types"
	"github.com/cosmos/cosmos-sdk/baseapp"
)

// Install is the option of a BaseApp that starts from its genesis at height 1. That then answers queries
// only of its latest block, and without proofs, and must not be asked while it executes one.
func Install(app *baseapp.BaseApp) {
	baseapp.SetPruning(pruningtypes.NewPruningOptions(pruningtypes.PruningNothing))(app)
	baseapp.SetInterBlockCache(substitutes{})(app)
	app.SetQueryMultiStore(latestOnly{app.CommitMultiStore()})
}

// substitutes puts a tree in the place of each IAVL store. The cache between blocks is the SDK's one way to do so.
type substitutes struct{}

func (substitutes) GetStoreCache(storetypes.StoreKey, storetypes.CommitKVStore) storetypes.CommitKVStore {
	return new(store)
}

func (substitutes) Unwrap(storetypes.StoreKey) storetypes.CommitKVStore { return nil }

func (substitutes) Reset() {}

type latestOnly struct{ storetypes.MultiStore }

func (l latestOnly) CacheMultiStoreWithVersion(version int64) (storetypes.CacheMultiStore, error) {
	if latest := l.LatestVersion(); version != latest {
		return nil, fmt.Errorf("a replay keeps only the state of its last block, %d", latest)
	}
	return l.CacheMultiStore(), nil
}

// store is a tree as the SDK's multistore wants it.
type store struct {
	root *node
	last storetypes.CommitID
}

func (s *store) Get(key []byte) []byte { return s.root.get(key) }

func (s *store) Has(key []byte) bool { return s.Get(key) != nil }

func (s *store) Set(key, value []byte) {
	storetypes.AssertValidKey(key)
	storetypes.AssertValidValue(value)
	s.root = s.root.set(key, value)
}

func (s *store) Delete(key []byte) {
	if s.Has(key) {
		s.root, _ = s.root.remove(key)
	}
}

func (s *store) Iterator(start, end []byte) storetypes.Iterator {
	return newIterator(s.root, start, end, false)
}

func (s *store) ReverseIterator(start, end []byte) storetypes.Iterator {
	return newIterator(s.root, start, end, true)
}

func (s *store) WorkingHash() []byte {
	if s.root == nil {
		return sha256.New().Sum(nil)
	}
	return slices.Clone(s.root.seal(s.last.Version + 1))
}

func (s *store) Commit() storetypes.CommitID {
	s.last = storetypes.CommitID{Version: s.last.Version + 1, Hash: s.WorkingHash()}
	return s.last
}

func (s *store) LastCommitID() storetypes.CommitID { return s.last }

// GetStoreType has the multistore count this store in the app hash.
func (*store) GetStoreType() storetypes.StoreType { return storetypes.StoreTypeIAVL }

func (s *store) CacheWrap() storetypes.CacheWrap { return cachekv.NewStore(s) }

func (s *store) CacheWrapWithTrace(io.Writer, storetypes.TraceContext) storetypes.CacheWrap {
	return s.CacheWrap()
}

func (*store) SetPruning(pruningtypes.PruningOptions) {}

func (*store) GetPruning() pruningtypes.PruningOptions {
	return pruningtypes.NewPruningOptions(pruningtypes.PruningEverything)
}
