package packages

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/genesis-arena/gynt/judge/files"
)

// Where a version's age comes from.
const (
	byRegistry  = "registry"
	byAuthor    = "author"
	byFirstSeen = "first_seen"
)

// Entry is one installed package, as a record lists it.
type Entry struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// SHA256 is that of its archive, or of a stub's files.
	SHA256 string `json:"sha256,omitempty"`
	// Published is what its age runs from, and DatedBy whose word that is: the registry's, the author's, or first_seen for the judge's own.
	Published time.Time `json:"published,omitzero"`
	DatedBy   string    `json:"dated_by,omitempty"`
	Git       string    `json:"git,omitempty"`
	Commit    string    `json:"commit,omitempty"`
	Stub      string    `json:"stub,omitempty"`
}

// locked is an entry, with all that it takes to vet it and to install it again.
type locked struct {
	Entry
	// Needs names its own dependencies. Source is what advisories call it, if that is not its name.
	Needs  []string `json:"needs,omitempty"`
	Source string   `json:"source,omitempty"`
	// URL is empty if there is nothing to download.
	URL    string `json:"url,omitempty"`
	Digest digest `json:"digest,omitzero"`
	// Place is its path under /input. With Unpack that is a folder, and with Strip the archive's own top folder is left out.
	Place  string `json:"place,omitempty"`
	Unpack bool   `json:"unpack,omitempty"`
	Strip  bool   `json:"strip,omitempty"`
	// Bundled is true if it comes inside another's archive, whose hash and age stand for its own.
	Bundled bool `json:"bundled,omitempty"`
}

func (p *locked) String() string {
	return strings.TrimSpace(p.Name + " " + cmp.Or(p.Commit, p.Version))
}

type lock struct {
	Packages []*locked `json:"packages"`
	// Files is what else the install needs under /input.
	Files files.Tree `json:"files"`
	// Advised is when the advisories were last read.
	Advised time.Time `json:"advised"`
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It holds nothing that JSON cannot encode.
	return data
}

// hash covers what is installed, and not where or when it was found.
func (l *lock) hash() string {
	var contents [][]string
	for _, p := range l.Packages {
		contents = append(contents, []string{p.Name, p.Version, p.SHA256, p.Place})
	}
	return files.Hash(encode([]any{"gynt-lock/1", contents, l.Files}))
}

// chain returns the shortest way to a package from any that the service named.
func (j *job) chain(target *locked) []string {
	byName, reached := map[string][]*locked{}, map[*locked]bool{}
	for _, p := range j.lock.Packages {
		byName[plainName(p.Name)] = append(byName[plainName(p.Name)], p)
	}
	type way struct {
		chain []string
		needs []string
	}
	var named []string
	for _, p := range j.service.Packages {
		named = append(named, p.Name)
	}
	for ways := []way{{nil, named}}; len(ways) > 0; ways = ways[1:] {
		for _, name := range ways[0].needs {
			for _, p := range byName[plainName(name)] {
				chain := append(slices.Clone(ways[0].chain), p.String())
				if p == target {
					return chain
				}
				if !reached[p] {
					reached[p], ways = true, append(ways, way{chain, p.Needs})
				}
			}
		}
	}
	return []string{target.String()}
}
