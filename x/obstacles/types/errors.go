package types

import errorsmod "cosmossdk.io/errors"

// The module's errors. Their codes are part of the protocol.
var (
	ErrBadReveal  = errorsmod.Register(ModuleName, 2, "the reveal does not match the commitment")
	ErrOutOfOrder = errorsmod.Register(ModuleName, 3, "days are attested in order")
	ErrRelicLimit = errorsmod.Register(ModuleName, 4, "the house takes no more of that relic today")
)
