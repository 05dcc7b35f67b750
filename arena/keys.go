package arena

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cosmos/cosmos-sdk/crypto/hd"
	"github.com/cosmos/cosmos-sdk/crypto/keyring"
	cryptotypes "github.com/cosmos/cosmos-sdk/crypto/types"

	"github.com/genesis-arena/gynt/app"
	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/app/node"
	"github.com/genesis-arena/gynt/internal/atomicfile"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/draw"
	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/runner"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

const (
	agentSecretFile  = "agents.secret"
	genesisAgentName = "agent-1"
)

// keys is one house's keys. The roles' are in the home's keyring, where gyntd finds them too.
// Agents' keys are derived from one secret, so a clone's key cannot be lost in a crash.
type keys struct {
	home        node.Home
	agentSecret []byte
	known       map[runner.Signer]client.Key
}

// Keys returns a house's keys. Each is read when it is first asked for.
func (f *Folder) Keys(house commitment.House) runner.Keys {
	return &keys{home: f.Home(house), known: map[runner.Signer]client.Key{}}
}

func (k *keys) Key(signer runner.Signer) (key client.Key, err error) {
	if key, ok := k.known[signer]; ok {
		return key, nil
	}
	if signer.Role != "" {
		if key, err = k.roleKey(signer.Role); err != nil {
			return key, fmt.Errorf("the %s's key in %s: %w", signer.Role, k.home, err)
		}
	} else {
		if k.agentSecret == nil {
			if k.agentSecret, err = ReadSecret(filepath.Join(string(k.home), agentSecretFile)); err != nil {
				return key, err
			}
		}
		key = k.agentKey(signer)
	}
	k.known[signer] = key
	return key, nil
}

func (k *keys) agentKey(signer runner.Signer) client.Key {
	mac := hmac.New(sha256.New, k.agentSecret)
	fmt.Fprintf(mac, "gynt-agent/1 parent %d turn %d", signer.Parent, signer.Turn)
	return client.KeyFromSecret(mac.Sum(nil))
}

func (k *keys) roleKey(role chartertypes.Role) (client.Key, error) {
	ring, err := k.keyring()
	if err != nil {
		return client.Key{}, err
	}
	record, err := ring.Key(string(role))
	if err != nil {
		return client.Key{}, err
	}
	if local := record.GetLocal(); local != nil {
		if private, ok := local.PrivKey.GetCachedValue().(cryptotypes.PrivKey); ok {
			return client.NewKey(private), nil
		}
	}
	return client.Key{}, errors.New("the keyring does not hold its private half")
}

func (k *keys) keyring() (keyring.Keyring, error) {
	return keyring.New(app.AddressPrefix, keyring.BackendTest, string(k.home), nil, app.Encoding().Codec)
}

// save writes the agents' secret, and puts the roles and the genesis agent in the keyring.
func (k *keys) save() error {
	ring, err := k.keyring()
	if err != nil {
		return err
	}
	add := func(name string, key client.Key) error {
		return ring.ImportPrivKeyHex(name, hex.EncodeToString(key.Private().Bytes()), string(hd.Secp256k1Type))
	}
	for _, role := range chartertypes.AllRoles() {
		if err := add(string(role), k.known[runner.Signer{Role: role}]); err != nil {
			return err
		}
	}
	if err := add(genesisAgentName, k.agentKey(runner.Signer{})); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(string(k.home), agentSecretFile), SecretText(k.agentSecret), atomicfile.Secret)
}

// SecretText is a secret as its file holds it.
func SecretText(secret []byte) []byte { return []byte(hex.EncodeToString(secret) + "\n") }

// ReadSecret reads a file of 64 hex digits.
func ReadSecret(path string) ([]byte, error) {
	const ample = 1 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, ample))
	if err != nil {
		return nil, err
	}
	text, decodeErr := plain.Decode(data)
	secret, hexErr := hex.DecodeString(strings.TrimSpace(text))
	if decodeErr != nil || hexErr != nil || len(secret) != draw.SecretSize {
		return nil, fmt.Errorf("%s is not a secret: expected 64 hex digits", path)
	}
	return secret, nil
}
