// Command judge runs untrusted code against a contract in a sandbox.
package main

import (
	"os"

	"github.com/genesis-arena/gynt/cmd/internal/judgecli"
)

func main() { os.Exit(judgecli.Main()) }
