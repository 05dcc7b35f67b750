package arena

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"

	"github.com/cometbft/cometbft/crypto/ed25519"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/app/node"
	"github.com/genesis-arena/gynt/internal/atomicfile"
	"github.com/genesis-arena/gynt/internal/commitment"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

// ensureHome makes a house's homes. The one with its roles is built beside its place
// and moved there last, so if it exists they are all whole, and if not none has run.
func (f *Folder) ensureHome(house commitment.House) error {
	homes, final := f.Homes(house), string(f.Home(house))
	if exists(final) {
		return nil
	}
	homes[0] += atomicfile.Partial
	for _, home := range homes {
		if err := os.RemoveAll(string(home)); err != nil {
			return err
		}
	}
	if err := f.writeHomes(house, homes); err != nil {
		return err
	}
	return atomicfile.Rename(string(homes[0]), final)
}

func (f *Folder) writeHomes(house commitment.House, homes []node.Home) error {
	founding := chartertypes.Charter{Commitment: string(f.Terms.Canonical()), House: house, Validators: slices.Clone(f.Network.Brought[house])}
	roleKeys := map[string]client.Key{}
	for _, role := range chartertypes.AllRoles() {
		roleKeys[string(role)] = client.KeyFromSecret(f.entropy(house, string(role)))
		founding.Roles = founding.Roles.With(role, roleKeys[string(role)].Address())
	}
	names, identities, peers := make([]string, len(homes)), make([]node.Identity, len(homes)), make([]string, len(homes))
	for i, home := range f.Homes(house) {
		names[i] = filepath.Base(string(home))
		identities[i] = node.Identity{
			Validator: ed25519.GenPrivKeyFromSecret(f.entropy(house, "validator "+names[i])),
			Peer:      ed25519.GenPrivKeyFromSecret(f.entropy(house, "peer "+names[i])),
		}
		peers[i] = identities[i].PeerAddress(f.Network.portOffset(house, i))
		if slices.Contains(f.ValidatorHomes(house), home) {
			founding.Validators = append(founding.Validators, chartertypes.Validator{Name: names[i], PubKey: identities[i].Validator.PubKey().Bytes()})
		}
	}

	keys := &Keys{home: homes[0], agentSecret: f.entropy(house, "agents")}
	genesis, err := app.Genesis(founding, keys.agentKey(0, 0).Account())
	if err != nil {
		return err
	}
	for i, home := range homes {
		// The full node is optional, so it dials the validators and they do not dial it.
		others := slices.DeleteFunc(slices.Concat(peers[1:], f.Network.Peers[house]), func(peer string) bool { return peer == peers[i] })
		if err := home.Init(names[i], identities[i], f.Network.portOffset(house, i)); err != nil {
			return err
		}
		if err := home.Join(genesis, others); err != nil {
			return err
		}
	}
	return keys.save(roleKeys)
}

// entropy is the secret behind one key. No two houses, roles or seasons share one (rule 3.2).
func (f *Folder) entropy(house commitment.House, purpose string) []byte {
	secret := f.Seed.Bytes("key", f.Terms.Hash(), house, purpose)
	if f.Terms.Label != commitment.Simulated {
		rand.Read(secret[:])
	}
	return secret[:]
}
