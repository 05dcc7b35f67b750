package audit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	cmttypes "github.com/cometbft/cometbft/types"

	"github.com/genesis-arena/gynt/internal/plain"
)

// maxTrusted is the size limit of an anchor or a proof.
const maxTrusted = 1 << 20

// Trusted is a file that somebody kept, and that a season is held to. It is an anchor or a proof.
type Trusted struct {
	Name   string
	Anchor *Anchor
	Proof  *Proof
}

// ReadTrusted reads an anchor or a proof, however it was saved.
func ReadTrusted(path string) (Trusted, error) {
	t := Trusted{Name: path}
	if err := t.read(); err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func (t *Trusted) read() error {
	text, err := plain.ReadFile(t.Name, maxTrusted)
	if err != nil {
		return err
	}
	var file struct{ Format string }
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return fmt.Errorf("it is not the JSON of an anchor or a proof: %w", err)
	}
	// A field that is not read could show people something else than is checked.
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	switch file.Format {
	case anchorFormat:
		if err := strict.Decode(&t.Anchor); err != nil {
			return err
		}
		return t.Anchor.check()
	case proofFormat:
		if err := strict.Decode(&t.Proof); err != nil || t.Proof.House.Valid() {
			return err
		}
		return fmt.Errorf("%.60q is not a house", t.Proof.House)
	}
	return fmt.Errorf("its format is %.60q, and this program reads %s and %s", file.Format, anchorFormat, proofFormat)
}

// pin is a block that a trusted file names.
type pin struct {
	*Header

	file string
}

// trust holds a chain's genesis to the trusted files, and keeps their headers for when the blocks come.
func (c *chain) trust(trusted []Trusted) {
	for _, t := range trusted {
		var header *Header
		switch {
		case t.Anchor != nil && t.Anchor.Commitment != c.Terms.Hash():
			c.findf(0, CheckAnchor, "%s is of another season, under commitment %.12s", t.Name, t.Anchor.Commitment)
			continue
		case t.Anchor != nil && !c.anchoredBy(t.Anchor):
			c.findf(0, CheckAnchor, "%s names another genesis, other keys or another label than this chain has", t.Name)
			continue
		case t.Anchor != nil:
			header = t.Anchor.house(c.house).Tip
		case t.Proof.House == c.house:
			header = &t.Proof.Header
		}
		if header == nil {
			continue
		}
		if _, err := header.open(c.genesis.ChainID, c.Charter.Validators); err != nil {
			c.findf(header.Height, CheckAnchor, "%s: %v", t.Name, err)
		} else {
			c.pins = append(c.pins, pin{header, t.Name})
		}
	}
}

func (c *chain) anchoredBy(anchor *Anchor) bool {
	h := anchor.house(c.house)
	return h.Genesis == c.hash() && h.ChainID == c.genesis.ChainID && h.Roles == c.Charter.Roles &&
		reflect.DeepEqual(h.Validators, c.Charter.Validators) && anchor.Label == c.Terms.Label
}

func (c *chain) checkPins(block *cmttypes.Block) {
	for _, p := range c.pins {
		if p.Height == block.Height && !strings.EqualFold(p.Hash, block.Hash().String()) {
			c.findf(block.Height, CheckAnchor, "history was rewritten: the validators signed %.16s for this height, as %s shows, and now %.16s",
				p.Hash, p.file, block.Hash().String())
		}
	}
}

// checkReached finds a record that ends before a block which is known to exist.
func (r *review) checkReached(b *books) {
	for _, p := range b.pins {
		if p.Height > b.height() {
			r.found.addf(b.house, p.Height, CheckAnchor, "%s has this block, and the record stops at block %d", p.file, b.height())
		}
	}
}
