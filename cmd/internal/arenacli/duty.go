package arenacli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/cosmos/cosmos-sdk/types"
	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/arena"
	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/plain"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
)

// duty is a command that signs with a role's key from the season's folder. It reaches
// the chains through the process that runs them, or starts them for the moment.
type duty struct {
	role  chartertypes.Role
	dir   string
	nodes []string
	house commitment.House
	as    format

	folder  *arena.Folder
	clients []*client.Client
	done    []outcome
}

type outcome struct {
	House  commitment.House `json:"house"`
	Height int64            `json:"height"`
	Events []string         `json:"events"`
}

// dutyCommand returns a command for all four houses. With a --house flag, it is for that one.
func dutyCommand(d *duty, use, short string, perform func(ctx context.Context, args []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	dirFlag(cmd, &d.dir)
	required(cmd, "dir")
	nodeFlag(cmd, &d.nodes)
	d.as.jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, out *render.Printer, args []string) error {
		chains, err := d.connect(cmd.Context())
		if err != nil {
			return err
		}
		err = errors.Join(perform(cmd.Context(), args), chains.Close())
		if len(d.done) == 0 {
			return err
		}
		return errors.Join(err, d.report(out))
	})
	return cmd
}

func (d *duty) houseFlag(cmd *cobra.Command) {
	houseFlag(cmd, &d.house, "the house")
	required(cmd, "house")
}

func (d *duty) connect(ctx context.Context) (chains *arena.Chains, err error) {
	if d.folder, err = arena.Open(d.dir); err != nil {
		return nil, err
	}
	if chains, err = d.folder.Connect(ctx, d.nodes...); err == nil {
		d.clients = chains.Clients
	}
	return chains, err
}

func (d *duty) client(house commitment.House) *client.Client {
	return d.clients[slices.Index(commitment.Houses(), house)]
}

// send signs a message for one house, and waits for its block.
func (d *duty) send(ctx context.Context, house commitment.House, message func(signer string) sdk.Msg) error {
	key, err := d.folder.Keys(house).Role(ctx, d.client(house).Reader, d.role)
	if err != nil {
		return fmt.Errorf("%s: %w", house, err)
	}
	result, err := d.client(house).Do(ctx, client.NewTx(key, message(key.Address())))
	if err != nil {
		return fmt.Errorf("%s: %w", house, err)
	}
	done := outcome{House: house, Height: result.Height, Events: []string{}}
	for _, event := range client.Typed(result.Events) {
		if text := sentence(d.folder.Terms, event); text != "" {
			done.Events = append(done.Events, text)
		}
	}
	d.done = append(d.done, done)
	return nil
}

// sendChosen sends to the house that --house names, or else to all four.
func (d *duty) sendChosen(ctx context.Context, message func(signer string) sdk.Msg) error {
	if d.house == "" {
		return d.sendAll(ctx, message)
	}
	return d.send(ctx, d.house, message)
}

// sendAll sends to every house. A house that has the message already, has ended, or gives another
// harmless answer is passed over unless all are, so that the same command finishes what a failure left undone.
func (d *duty) sendAll(ctx context.Context, message func(signer string) sdk.Msg, harmless ...error) error {
	harmless = append(harmless, chartertypes.ErrDuplicate, chartertypes.ErrWrongPhase)
	var failed, passedOver error
	for _, c := range d.clients {
		err := d.send(ctx, c.House(), message)
		switch {
		case !slices.ContainsFunc(harmless, func(kind error) bool { return errors.Is(err, kind) }):
			failed = errors.Join(failed, err)
		case !errors.Is(passedOver, chartertypes.ErrDuplicate):
			passedOver = err
		}
	}
	if failed == nil && len(d.done) == 0 {
		return passedOver
	}
	return failed
}

func (d *duty) report(out *render.Printer) error {
	label := d.folder.Terms.Label
	if d.as.json {
		return out.JSON(map[string]any{"label": label, "transactions": d.done})
	}
	for _, done := range d.done {
		for _, text := range done.Events {
			out.Linef("%s %s, block %d: %s", out.Label(label), out.House(done.House), done.Height, plain.Line(text))
		}
	}
	return nil
}
