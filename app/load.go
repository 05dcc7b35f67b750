package app

import (
	"errors"

	"cosmossdk.io/store/iavl"
	"cosmossdk.io/store/rootmulti"
	dbm "github.com/cosmos/cosmos-db"
)

// load opens the latest whole version. A commit writes each store in turn and its own
// record last, so a crash can leave part of the next version behind. That part is
// discarded, and CometBFT plays the block again.
func (app *App) load(db dbm.DB) error {
	latest := rootmulti.GetLatestVersion(db)
	if latest == 0 {
		// There is no version to go back to.
		if err := erase(db); err != nil {
			return err
		}
	}
	if err := app.LoadLatestVersion(); err != nil || latest == 0 {
		return err
	}
	for _, key := range app.stores {
		if tree, ok := app.CommitMultiStore().GetCommitKVStore(key).(*iavl.Store); ok {
			if err := tree.LoadVersionForOverwriting(latest); err != nil {
				return err
			}
		}
	}
	return nil
}

func erase(db dbm.DB) error {
	batch := db.NewBatch()
	defer batch.Close()
	keys, err := db.Iterator(nil, nil)
	if err != nil {
		return err
	}
	for ; keys.Valid() && err == nil; keys.Next() {
		err = batch.Delete(keys.Key())
	}
	if err := errors.Join(err, keys.Close()); err != nil {
		return err
	}
	return batch.WriteSync()
}
