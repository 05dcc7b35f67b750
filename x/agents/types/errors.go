package types

import errorsmod "cosmossdk.io/errors"

// The module's errors. Their codes are part of the protocol.
var (
	ErrDead       = errorsmod.Register(ModuleName, 2, "the agent is dead")
	ErrFrozen     = errorsmod.Register(ModuleName, 3, "the agent is frozen")
	ErrWrongTurn  = errorsmod.Register(ModuleName, 4, "wrong turn")
	ErrNoSeller   = errorsmod.Register(ModuleName, 5, "nobody can take the order")
	ErrWrongBuild = errorsmod.Register(ModuleName, 6, "the verdict does not fit the build")
	ErrWrongCall  = errorsmod.Register(ModuleName, 7, "the settlement does not fit the call")
)
