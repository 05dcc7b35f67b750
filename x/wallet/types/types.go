// Package types holds the messages, records and errors of the wallet module.
package types

import charter "github.com/genesis-arena/gynt/x/charter/types"

// ModuleName names the module, its store and its errors.
const ModuleName = "wallet"

// The charter's units, under the names that the generated code uses.
type (
	// USD is the charter's USD.
	USD = charter.USD
	// Tick is the charter's Tick.
	Tick = charter.Tick
	// AgentID is the charter's AgentID.
	AgentID = charter.AgentID
)
