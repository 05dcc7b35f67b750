// Package arenacli is the arena command: its flags, and what it prints.
package arenacli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/arena"
	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/plain"
)

// Exit statuses.
const (
	exitDone     = 0
	exitSaidNo   = 1
	exitBadInput = 2
	exitCouldNot = 3
)

// exitError gives an error its exit status.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string { return e.cause.Error() }
func (e *exitError) Unwrap() error { return e.cause }

func badInput(err error) error { return &exitError{exitBadInput, err} }

func badInputf(format string, args ...any) error { return badInput(fmt.Errorf(format, args...)) }

// Main runs the command, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once, which loses nothing either.
	context.AfterFunc(ctx, stop)

	cmd, err := newRoot().ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	message, status := err.Error(), exitBadInput
	if exit, ok := errors.AsType[*exitError](err); ok {
		status = exit.status
	} else {
		// Cobra turned the command line down.
		message = fmt.Sprintf("%s\nSee '%s --help'.", strings.TrimSpace(message), cmd.CommandPath())
	}
	prefix := "arena: "
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(os.Stderr, prefix+plain.Line(line))
		prefix = strings.Repeat(" ", len(prefix))
	}
	return status
}

// action is the body of a command. An error that it gives no status means that it could not run.
func action(body func(cmd *cobra.Command, out *render.Printer, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		out := render.New(cmd.OutOrStdout())
		err := errors.Join(body(cmd, out, args), out.Err())
		_, classified := errors.AsType[*exitError](err)
		_, rejected := errors.AsType[*client.RejectedError](err)
		switch {
		case err == nil || classified:
			return err
		case rejected:
			return badInput(err)
		case errors.Is(err, client.ErrNoNode):
			err = fmt.Errorf("%w\nStart its validators with `gyntd start --home`, or name its nodes with --node", err)
		case errors.Is(err, arena.ErrNoSeason):
			return badInputf("%w: give --dir a folder made by `arena run` or `arena season init`", err)
		case errors.Is(err, arena.ErrAnotherSeason), errors.Is(err, arena.ErrNotEmpty):
			return badInputf("%w\nNothing was changed. A new season needs a new --dir.", err)
		}
		return &exitError{exitCouldNot, err}
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "arena",
		Short:         "Genesis Arena: four houses of agents, four chains, and a scoreboard that nobody has to trust",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	for _, audience := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"For everyone:", []*cobra.Command{runCommand(), scoresCommand()}},
		{"For spectators:", append(listCommands(), obstaclesCommand())},
		{"For auditors:", []*cobra.Command{auditCommand(), exportCommand(), explainCommand(), receiptCommand(), drawCommand()}},
		{"For the operator:", []*cobra.Command{
			seasonCommand(), serveCommand(), freezeCommand(), unfreezeCommand(), killCommand(), removeEndpointCommand(), refundCommand(),
			disputeCommand(), correctCommand(), keyCommand(),
		}},
		{"For the cosigner:", []*cobra.Command{payoutCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: audience.title, Title: audience.title})
		for _, cmd := range audience.commands {
			cmd.GroupID = audience.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// parent returns a command that only holds others, and that refuses an unknown one.
func parent(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}
