package arenacli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/cosmos/gogoproto/proto"
	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/arena"
	"github.com/genesis-arena/gynt/cmd/internal/cli"
	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/commitment"
)

const httpTimeout = 10 * time.Second

type serveOptions struct {
	dir, listen, secretFile string
	nodes                   []string
	relays                  func() []string
	pace                    time.Duration
	jsonLog                 bool
	brains                  brainFlags
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve --dir DIR [--listen ADDR] [--node URL]...",
		Short: "Run a season at its own pace: heartbeats, turns, attestations and the reveal",
		Long: "Run a season at its own pace: heartbeats, turns, attestations and the reveal.\n\n" +
			"It runs a house's only validator itself. With several it uses the nodes on the folder's ports,\n" +
			"or those that --node names, as many as you like, and keeps going as they come and go.",
		Args: cobra.NoArgs,
	}
	dirFlag(cmd, &o.dir)
	cli.Required(cmd, "dir")
	nodeFlag(cmd, &o.nodes)
	o.relays = relayFlag(cmd)
	secretFileFlag(cmd, &o.secretFile)
	o.brains.add(cmd)
	cmd.Flags().StringVar(&o.listen, "listen", "127.0.0.1:8080", "where to serve /healthz and /metrics")
	cmd.Flags().DurationVar(&o.pace, "pace", 0, "how long a tick of a stepped clock lasts; by default, what the commitment says")
	cmd.Flags().Var(parsed[bool]{&o.jsonLog, "format", func(text string) (bool, error) {
		if text != "json" && text != "text" {
			return false, errors.New("expected text or json")
		}
		return text == "json", nil
	}}, "log-format", "text (the default) or json")
	cmd.RunE = action(func(cmd *cobra.Command, _ *render.Printer, _ []string) error {
		server, err := o.server(cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		return o.serve(cmd.Context(), server)
	})
	return cmd
}

func (o serveOptions) server(stream io.Writer) (*arena.Server, error) {
	folder, err := arena.Open(o.dir)
	if err != nil {
		return nil, err
	}
	terms := folder.Terms
	if o.pace < 0 || o.pace > 0 && terms.Clock.Mode != commitment.Stepped {
		return nil, cli.BadInputf("--pace must be more than zero, and is only for a stepped clock")
	}

	var handler slog.Handler = slog.NewTextHandler(stream, nil)
	if o.jsonLog {
		handler = slog.NewJSONHandler(stream, nil)
	}
	return &arena.Server{
		Folder: folder, Log: slog.New(handler).With("label", terms.Label), Relays: o.relays(),
		SecretFile: cmp.Or(o.secretFile, folder.SecretFile()), Pace: cmp.Or(o.pace, terms.Clock.Tick.Std()),
		Describe: func(event proto.Message) string { return sentence(terms, event) },
	}, nil
}

func (o serveOptions) serve(ctx context.Context, server *arena.Server) (err error) {
	brains, terms, err := o.brains.settle(server.Folder, server.Folder.Terms)
	if err != nil {
		return err
	}
	if terms.Hash() != server.Folder.Terms.Hash() {
		return cli.BadInputf("--brain: this season's commitment does not name that model; its prices.models say which it has")
	}
	if err := brains.Check(terms); err != nil {
		return cli.BadInput(err)
	}
	listener, err := cli.Listen(ctx, o.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	if server.Chains, err = server.Folder.Start(ctx, o.nodes...); err != nil {
		return err
	}
	if server.Staff, err = hire(ctx, server.Folder, brains); err != nil {
		return errors.Join(err, server.Chains.Close())
	}
	defer server.Staff.Close()
	web := &http.Server{Handler: server.Handler(), ReadTimeout: httpTimeout, WriteTimeout: httpTimeout}
	go web.Serve(listener) //nolint:errcheck // It returns only once it is closed.

	server.Log.Info("serving", "season", terms.Name, "commitment", terms.Hash(), "clock", terms.Clock.Mode, "url", "http://"+listener.Addr().String())
	return errors.Join(server.Run(ctx), web.Close(), server.Chains.Close())
}
