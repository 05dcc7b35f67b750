package arenacli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/arena"
	"github.com/genesis-arena/gynt/arena/exhibition"
	"github.com/genesis-arena/gynt/cmd/internal/cli"
	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/chance"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/runner"
)

const defaultSeed = 1

type runOptions struct {
	dir      string
	seed     uint64
	days     uint32
	untilDay uint32
	quiet    bool
	as       format
	given    func(flag string) bool
	// stderr is written to even when quiet.
	stderr io.Writer
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [SEASON.yaml] --dir DIR",
		Short: "Play a whole simulated season on four chains, and print the standings",
		Long: "Play a whole simulated season on four chains, and print the standings.\n\n" +
			"With no file it plays the built-in exhibition. Run again, it resumes; whatever\n" +
			"the command then leaves out is taken from the folder.",
		Example: "  arena run --dir seasons/first\n  arena run --dir seasons/short --seed 7 --days 4",
		Args:    cobra.MaximumNArgs(1),
	}
	dirFlag(cmd, &o.dir)
	cli.Required(cmd, "dir")
	cmd.Flags().Uint64Var(&o.seed, "seed", defaultSeed, "decides the customers, the draw and the keys")
	cmd.Flags().Uint32Var(&o.days, "days", 0, "the season's length, in place of the commitment's")
	cmd.Flags().Uint32Var(&o.untilDay, "until-day", 0, "pause as this day begins; days count from 0")
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "print only the standings")
	o.as.jsonFlag(cmd)
	o.given = cmd.Flags().Changed

	cmd.RunE = action(func(cmd *cobra.Command, out *render.Printer, args []string) error {
		o.stderr = cmd.ErrOrStderr()
		log := o.stderr
		if o.quiet {
			log = io.Discard
		}
		err := o.run(cmd.Context(), out, log, args)
		if err != nil && cmd.Context().Err() != nil {
			return errors.New("interrupted. Nothing is lost: the same command resumes")
		}
		return err
	})
	return cmd
}

func (o runOptions) run(ctx context.Context, out *render.Printer, log io.Writer, args []string) (err error) {
	season, secret, err := o.season(args)
	if err != nil {
		return err
	}
	folder, err := arena.Create(ctx, o.dir, season, secret)
	if err != nil {
		return err
	}
	chains, err := folder.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chains.Close()) }()
	workshop := folder.OpenWorkshop(ctx)
	defer workshop.Close()
	player, err := folder.Exhibition(chains.Clients, workshop)
	if err != nil {
		return err
	}

	n := newNarrator(season.Terms, log)
	n.sayf("%s, seed %d: %d days on four chains in %s", season.Terms.Name, season.Seed, season.Terms.Clock.Days, plain.Line(o.dir))
	over, err := o.play(ctx, player, n)
	n.close()
	if err != nil {
		return err
	}
	render.New(log).Linef("")
	if err := showScores(ctx, out, o.as, selection{all: chains.Readers}); err != nil {
		return err
	}
	suggest(render.New(log), folder, over)
	if workshop.Problem != nil {
		fmt.Fprintf(o.stderr, "\nThis season went without the agents' own services: %v\n", workshop.Problem)
	}
	return nil
}

// season works out which season the command means. It changes nothing on disk.
func (o runOptions) season(args []string) (season arena.Season, secret []byte, err error) {
	source, wanted := "the built-in exhibition", arena.Season{Terms: commitment.Exhibition(), Seed: chance.Seed(o.seed)}
	held, err := arena.Open(o.dir)
	if err != nil && !errors.Is(err, arena.ErrNoSeason) {
		return season, nil, err
	}
	if held != nil {
		source, wanted.Terms = held.CommitmentFile(), held.Terms
		if !o.given("seed") {
			wanted.Seed = held.Seed
		}
	}
	if len(args) > 0 {
		source = args[0]
		if wanted.Terms, err = commitment.Load(source); err != nil {
			return season, nil, cli.BadInput(err)
		}
	}
	if o.given("days") {
		if wanted.Terms, err = withDays(wanted.Terms, o.days); err != nil {
			return season, nil, err
		}
	}

	// A folder from `season init` keeps the secret that its commitment was sealed with.
	if season = wanted; held == nil || !held.Same(wanted) {
		season, secret = arena.Seeded(wanted.Terms, wanted.Seed)
	} else if seeded, own := arena.Seeded(wanted.Terms, wanted.Seed); seeded.Same(wanted) {
		secret = own
	}
	if held != nil {
		season.Network = held.Network
	}
	if err := exhibition.Check(season.Terms); err != nil {
		return season, nil, cli.BadInputf("%s: %w", source, err)
	}
	return season, secret, nil
}

func withDays(terms *commitment.Commitment, days uint32) (*commitment.Commitment, error) {
	if days < 1 || days > commitment.MaxDays {
		return nil, cli.BadInputf("--days: %d is not between 1 and %d", days, commitment.MaxDays)
	}
	scaled, err := terms.WithDays(days)
	if err != nil {
		return nil, cli.BadInputf("--days %d does not fit the %w", days, err)
	}
	return scaled, nil
}

// play steps through the season, and reports whether it is over or only paused.
func (o runOptions) play(ctx context.Context, player *runner.Runner, n *narrator) (over bool, err error) {
	for first := true; ctx.Err() == nil; first = false {
		states, err := player.Observe(ctx)
		if err != nil || runner.Over(states) {
			return true, err
		}
		if first && states[0].Now() > 0 {
			n.sayf("resuming on %s", when(n.terms.Clock, states[0].Now()))
		}
		n.observe(states)
		if o.given("until-day") && runner.Reached(states, n.terms.Clock.At(o.untilDay, 0)) {
			return false, nil
		}
		report, err := player.Step(ctx, states)
		if err != nil {
			return false, err
		}
		n.tell(states, report)
	}
	return false, context.Cause(ctx)
}
