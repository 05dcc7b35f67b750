// Package types holds the messages, records and errors of the agents module.
package types

import charter "github.com/genesis-arena/gynt/x/charter/types"

// ModuleName names the module, its store and its errors.
const ModuleName = "agents"

// The charter's units, under the names that the generated code uses.
type (
	// USD is the charter's USD.
	USD = charter.USD
	// Tick is the charter's Tick.
	Tick = charter.Tick
	// AgentID is the charter's AgentID.
	AgentID = charter.AgentID
	// Word is the charter's Word.
	Word = charter.Word
)
