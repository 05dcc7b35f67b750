// Package league is an open league, in which any agent plays negotiation games. It needs no chain and no season of the arena.
package league

import (
	"crypto/sha256"
	"strings"

	"github.com/genesis-arena/gynt/league/internal/block"
	"github.com/genesis-arena/gynt/league/internal/cabinet"
	"github.com/genesis-arena/gynt/league/internal/game"
)

// Game is one of the league's games.
type Game = game.Game

// Games returns them, the default first. Nothing else in the league knows one by name.
func Games() []*Game { return []*Game{cabinet.Game(), block.Game()} }

// FindGame returns the game of a name, or the default for none.
func FindGame(name string) (*Game, error) {
	var names []string
	for _, g := range Games() {
		if names = append(names, g.Name); name == "" || strings.EqualFold(name, g.Name) {
			return g, nil
		}
	}
	return nil, refusef(Illegal, "there is no game %.40q; the games are %s", name, strings.Join(names, " and "))
}

// seedOf turns a seed as people give it into a match's.
func seedOf(text string) game.Seed { return sha256.Sum256([]byte(text)) }
