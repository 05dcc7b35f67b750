// Package arena is a season's folder, and the parts of the system put together around it.
package arena

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/genesis-arena/gynt/app/node"
	"github.com/genesis-arena/gynt/internal/chance"
	"github.com/genesis-arena/gynt/internal/commitment"
)

// The files of a season's folder. Beside them is one node home for each house, under the house's name.
const (
	manifestFile   = "season.json"
	commitmentFile = "season.yaml"
	secretFile     = "season.secret"
	journalFile    = "journal.json"
	endpointsFile  = "endpoints.json"
	lockFile       = "lock"
	validatorsDir  = "validators"
	documentsDir   = "documents"
	packagesDir    = "packages"
	brainsFile     = "brains.json"
	diaryFile      = "brains.db"
	configFile     = "operator.yaml"
	railFile       = "rail.db"
	railSecretFile = "rail.secret"
	// A season has a pointer to the lasting home that it joined, or else a home of its own.
	homePointerFile = "home.path"
	homeTicketFile  = "home.ticket"
	ownHomeDir      = "home"
)

const folderFormat = 1

// Why a folder cannot be used. Nothing in it has been changed.
var (
	ErrNoSeason      = errors.New("holds no season")
	ErrAnotherSeason = errors.New("holds another season")
	ErrNotEmpty      = errors.New("is not empty, and holds no season")
)

// Season is what a folder is made from.
type Season struct {
	Terms *commitment.Commitment
	// Seed gives a simulated season its keys, its customers and its brains' luck. A live season has none.
	Seed    chance.Seed
	Network Network
}

// Same reports whether two seasons are one.
func (s Season) Same(other Season) bool {
	return s.Seed == other.Seed && s.Terms.Hash() == other.Terms.Hash()
}

// Folder is a season on disk.
type Folder struct {
	Season

	Path string
}

// manifest claims a folder for one season. It is written first, and never changed.
type manifest struct {
	Format     int             `json:"format"`
	Seed       chance.Seed     `json:"seed,string"`
	Commitment json.RawMessage `json:"commitment"`
	Network    Network         `json:"network,omitzero"`
}

// Open reads which season a folder holds.
func Open(path string) (*Folder, error) {
	file := filepath.Join(path, manifestFile)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", path, ErrNoSeason)
	}
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", file, err)
	}
	if m.Format != folderFormat {
		return nil, fmt.Errorf("%s has format %d, and this program reads format %d", file, m.Format, folderFormat)
	}
	terms, err := commitment.FromCanonical(m.Commitment)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", file, err)
	}
	return &Folder{Season: Season{Terms: terms, Seed: m.Seed, Network: m.Network}, Path: path}, nil
}

// Home returns the home that holds a house's roles. Its node is the house's validator if there is only one, and otherwise a full node.
func (f *Folder) Home(house commitment.House) node.Home { return node.Home(f.file(string(house))) }

// CommitmentFile returns the path of the season's commitment, as YAML.
func (f *Folder) CommitmentFile() string { return f.file(commitmentFile) }

// SecretFile returns where the folder keeps the draw's secret, if it was given one.
func (f *Folder) SecretFile() string { return f.file(secretFile) }

func (f *Folder) file(name string) string { return filepath.Join(f.Path, name) }
