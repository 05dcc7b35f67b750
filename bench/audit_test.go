package bench_test

import (
	"testing"
	"time"

	"cosmossdk.io/log"
	abci "github.com/cometbft/cometbft/abci/types"
	dbm "github.com/cosmos/cosmos-db"
	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/app/node"
	"github.com/genesis-arena/gynt/audit"
	"github.com/genesis-arena/gynt/audit/archive"
	"github.com/genesis-arena/gynt/internal/commitment"
)

// BenchmarkAudit compares the whole audit of the exhibition with a replay that checks only its app hashes.
func BenchmarkAudit(b *testing.B) {
	season := play(b, commitment.Exhibition(), nil)
	var plain, audited time.Duration
	for b.Loop() {
		plain += timed(func() { open(b, season, func(reader *archive.Reader) { replayOnDisk(b, reader) }) })
		audited += timed(func() { passAudit(b, season, audit.Options{}) })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(plain.Seconds()/float64(b.N), "replay-s")
	b.ReportMetric(audited.Seconds()/float64(b.N), "audit-s")
	b.ReportMetric(float64(plain)/float64(audited), "ratio")
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// replayOnDisk executes and commits one block after another, in apps with a node's database and settings.
func replayOnDisk(b *testing.B, reader *archive.Reader) {
	b.Helper()
	apps, hashes := map[commitment.House]*app.App{}, map[commitment.House][]byte{}
	for house, file := range reader.Opening().Genesis {
		genesis, err := app.ParseGenesis(file)
		require.NoError(b, err)
		apps[house], err = app.New(log.NewNopLogger(), onDisk(b), node.Settings(genesis.ChainID)...)
		require.NoError(b, err)
		defer apps[house].Close()
		params := genesis.Consensus.Params.ToProto()
		res, err := apps[house].InitChain(&abci.RequestInitChain{ChainId: genesis.ChainID, ConsensusParams: &params, AppStateBytes: genesis.AppState})
		require.NoError(b, err)
		hashes[house] = res.AppHash
	}
	for item, err := range reader.Items(b.Context()) {
		require.NoError(b, err)
		if item.Block == nil {
			continue
		}
		header := item.Block.Header
		require.Equal(b, header.AppHash, hashes[item.House])
		res, err := apps[item.House].FinalizeBlock(&abci.RequestFinalizeBlock{Height: header.Height, Time: header.Time, Txs: item.Block.Data.Txs})
		require.NoError(b, err)
		_, err = apps[item.House].Commit()
		require.NoError(b, err)
		hashes[item.House] = res.AppHash
	}
}

func onDisk(b *testing.B) dbm.DB {
	b.Helper()
	db, err := dbm.NewDB("application", dbm.BackendType(node.AppConfig(0).AppDBBackend), b.TempDir())
	require.NoError(b, err)
	return db
}
