// Command arena creates, runs and queries seasons.
package main

import (
	"os"

	"github.com/genesis-arena/gynt/cmd/internal/arenacli"
)

func main() { os.Exit(arenacli.Main()) }
