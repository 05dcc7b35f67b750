package arena

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/genesis-arena/gynt/internal/atomicfile"
	"github.com/genesis-arena/gynt/judge/files"
)

// documents is a folder of files that are named by their SHA-256: the code, the contracts, the records and the transcripts that the chains name.
type documents string

func (d documents) path(hash string) string { return filepath.Join(string(d), hash) }

// put saves a document durably, and returns its hash. Several houses may put the same one at once.
func (d documents) put(document []byte) (string, error) {
	hash := files.Hash(document)
	if err := os.MkdirAll(string(d), folderMode); err != nil {
		return "", err
	}
	if exists(d.path(hash)) {
		return hash, nil
	}
	return hash, atomicfile.Share(d.path(hash), document, atomicfile.Public)
}

// read returns a document as what it is, if it is still what its name says.
func read[T any](d documents, hash string, parse func([]byte) (T, error)) (value T, err error) {
	document, err := files.ReadDocument(d.path(hash))
	if err != nil {
		return value, err
	}
	if files.Hash(document) != hash {
		return value, fmt.Errorf("%s was changed: it has another hash than its name", d.path(hash))
	}
	return parse(document)
}
