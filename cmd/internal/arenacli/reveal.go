package arenacli

import (
	"cmp"
	"context"
	"encoding/hex"

	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/arena"
	"github.com/genesis-arena/gynt/internal/beacon"
	"github.com/genesis-arena/gynt/internal/draw"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	obstacletypes "github.com/genesis-arena/gynt/x/obstacles/types"
)

func revealCommand() *cobra.Command {
	d := &duty{role: chartertypes.Operator}
	var secretFile string
	var signature, previous []byte
	cmd := dutyCommand(d, "reveal --dir DIR [--signature HEX]", "Reveal the draw on all four chains", func(ctx context.Context, _ []string) error {
		terms := d.folder.Terms
		secret, err := arena.ReadSecret(cmp.Or(secretFile, d.folder.SecretFile()))
		if err != nil {
			return badInputf("--secret-file: %w", err)
		}
		if signature == nil {
			if terms.Randomness.DrandRound != beacon.Bundled().Round {
				return badInputf("--signature is required: that of drand round %d, from any relay's /%s/public/%[1]d",
					terms.Randomness.DrandRound, terms.Randomness.DrandChain)
			}
			signature = beacon.Bundled().Signature
		}
		// Even a transaction that fails is public, and the secret must not be known before its beacon.
		if _, err := draw.Reveal(terms, secret, signature, previous); err != nil {
			return &exitError{exitSaidNo, err}
		}
		return d.sendAll(ctx, func(signer string) sdk.Msg {
			return &obstacletypes.MsgReveal{
				Operator: signer, Secret: hex.EncodeToString(secret),
				Signature: hex.EncodeToString(signature), PreviousSignature: hex.EncodeToString(previous),
			}
		})
	})
	cmd.Flags().StringVar(&secretFile, "secret-file", "", "the file that holds the secret, if the folder does not")
	beaconFlags(cmd, &signature, &previous)
	return cmd
}
