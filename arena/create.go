package arena

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/cometbft/cometbft/crypto/ed25519"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/app/node"
	"github.com/genesis-arena/gynt/internal/atomicfile"
	"github.com/genesis-arena/gynt/internal/beacon"
	"github.com/genesis-arena/gynt/internal/chance"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/draw"
	"github.com/genesis-arena/gynt/runner"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

const (
	folderMode = 0o755
	// portStep keeps the four homes' ports apart.
	portStep = 100
)

// Seeded returns the simulated season of a seed, and its secret. Its draw is
// sealed with that secret and a past beacon, whatever the commitment said before.
func Seeded(terms *commitment.Commitment, seed chance.Seed) (Season, []byte) {
	secret := seed.Bytes("secret")
	return Season{Terms: terms.WithDraw(secret[:], beacon.Bundled().Round), Seed: seed}, secret[:]
}

// Create makes a season's folder, or finishes one of the same season that was
// interrupted. It overwrites nothing. The secret may be nil, to keep it elsewhere.
func Create(ctx context.Context, path string, season Season, secret []byte) (*Folder, error) {
	f := &Folder{Season: season, Path: path}
	if secret != nil {
		if err := draw.CheckSecret(season.Terms, secret); err != nil {
			return nil, err
		}
	}
	// The first check keeps even the lock file out of a folder that is not ours.
	if err := f.checkClaim(); err != nil {
		return nil, err
	}
	if f.complete() {
		return f, f.keepSecret(secret)
	}
	if err := os.MkdirAll(path, folderMode); err != nil {
		return nil, err
	}
	unlock, err := f.lock(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := f.checkClaim(); err != nil {
		return nil, err
	}
	return f, f.fill(secret)
}

// checkClaim accepts a folder that is missing, empty, or this season's.
func (f *Folder) checkClaim() error {
	held, err := Open(f.Path)
	switch {
	case err == nil && held.Same(f.Season):
		return nil
	case err == nil:
		return fmt.Errorf("%s %w: %q, of %d days, with seed %d and commitment %.12s",
			f.Path, ErrAnotherSeason, held.Terms.Name, held.Terms.Clock.Days, held.Seed, held.Terms.Hash())
	case !errors.Is(err, ErrNoSeason):
		return err
	}
	entries, err := os.ReadDir(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && name != manifestFile+atomicfile.Partial {
			return fmt.Errorf("%s %w", f.Path, ErrNotEmpty)
		}
	}
	return nil
}

// complete reports whether the last file that fill writes is there.
func (f *Folder) complete() bool { return exists(f.CommitmentFile()) }

func (f *Folder) fill(secret []byte) error {
	claim, err := json.Marshal(manifest{Format: folderFormat, Seed: f.Seed, Commitment: f.Terms.Canonical()})
	if err != nil {
		return err
	}
	if err := writeOnce(f.file(manifestFile), claim, atomicfile.Public); err != nil {
		return err
	}
	if err := f.keepSecret(secret); err != nil {
		return err
	}
	for _, house := range commitment.Houses() {
		if err := f.ensureHome(house); err != nil {
			return fmt.Errorf("making the home of %s: %w", house, err)
		}
	}
	document, err := f.Terms.YAML()
	if err != nil {
		return err
	}
	return writeOnce(f.CommitmentFile(), document, atomicfile.Public)
}

func (f *Folder) keepSecret(secret []byte) error {
	if secret == nil {
		return nil
	}
	return writeOnce(f.SecretFile(), SecretText(secret), atomicfile.Secret)
}

// ensureHome builds a home beside its place and then moves it there, so a home that exists is whole.
func (f *Folder) ensureHome(house commitment.House) error {
	home := string(f.Home(house))
	if exists(home) {
		return nil
	}
	draft := home + atomicfile.Partial
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := f.writeHome(node.Home(draft), house); err != nil {
		return err
	}
	return atomicfile.Rename(draft, home)
}

func (f *Folder) writeHome(home node.Home, house commitment.House) error {
	k := &keys{home: home, agentSecret: f.entropy(house, "agents"), known: map[runner.Signer]client.Key{}}
	role := func(role chartertypes.Role) string {
		key := client.KeyFromSecret(f.entropy(house, string(role)))
		k.known[runner.Signer{Role: role}] = key
		return key.Address()
	}
	identity := node.Identity{
		Validator: ed25519.GenPrivKeyFromSecret(f.entropy(house, "validator")),
		Peer:      ed25519.GenPrivKeyFromSecret(f.entropy(house, "peer")),
	}
	genesis, err := app.Genesis(chartertypes.Charter{
		Commitment: string(f.Terms.Canonical()),
		House:      house,
		Roles: chartertypes.Roles{
			Operator: role(chartertypes.Operator), Runner: role(chartertypes.Runner), Rail: role(chartertypes.Rail),
			Judge: role(chartertypes.Judge), Cosigner: role(chartertypes.Cosigner),
		},
		Validators: []chartertypes.Validator{{Name: string(house), PubKey: identity.Validator.PubKey().Bytes()}},
	}, k.agentKey(runner.Signer{}).Account())
	if err != nil {
		return err
	}
	if err := home.Write(genesis, identity, portOffset(house)); err != nil {
		return err
	}
	return k.save()
}

// entropy is the secret behind one key. No two houses, roles or seasons share one (rule 3.2).
func (f *Folder) entropy(house commitment.House, purpose string) []byte {
	secret := f.Seed.Bytes("key", f.Terms.Hash(), house, purpose)
	if f.Terms.Label != commitment.Simulated {
		rand.Read(secret[:])
	}
	return secret[:]
}

func portOffset(house commitment.House) int {
	return portStep * slices.Index(commitment.Houses(), house)
}

func writeOnce(path string, data []byte, mode fs.FileMode) error {
	if exists(path) {
		return nil
	}
	return atomicfile.Write(path, data, mode)
}

// exists errs on the side of yes, so that a doubt never leads to an overwrite.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
