// Command gyntd is the node of a house's chain, and its client.
package main

import (
	"os"

	"github.com/genesis-arena/gynt/cmd/internal/gyntdcli"
)

func main() { os.Exit(gyntdcli.Main()) }
