package arenacli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/genesis-arena/gynt/audit"
	"github.com/genesis-arena/gynt/audit/archive"
	"github.com/genesis-arena/gynt/cmd/internal/cli"
	"github.com/genesis-arena/gynt/cmd/internal/render"
	"github.com/genesis-arena/gynt/internal/atomicfile"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/plain"
)

func exportCommand() *cobra.Command {
	var from source
	var path string
	cmd := &cobra.Command{
		Use:   "export (--dir DIR | --node URL...) -o FILE",
		Short: "Write a season's public record as one archive, with no keys",
		Args:  cobra.NoArgs,
	}
	from.flags(cmd, false)
	cmd.Flags().StringVarP(&path, "output", "o", "", "the archive, such as season.tar.zst; - for standard output")
	cli.Required(cmd, "output")
	cmd.RunE = action(func(cmd *cobra.Command, _ *render.Printer, _ []string) error {
		if err := checkReplaceable(path); err != nil {
			return cli.BadInput(err)
		}
		record, release, err := from.record(cmd)
		if err != nil {
			return err
		}
		var heights map[commitment.House]int64
		hash := sha256.New()
		err = writeTo(cmd, path, func(w io.Writer) (err error) {
			heights, err = archive.Write(cmd.Context(), io.MultiWriter(w, hash), record)
			return err
		})
		if err := errors.Join(err, release()); err != nil {
			return err
		}
		blocks := convert(commitment.Houses(), func(house commitment.House) string { return fmt.Sprintf("%d of %s", heights[house], house) })
		render.New(cmd.ErrOrStderr()).Linef("Wrote %s, with SHA-256 %x\nBlocks: %s", plain.Line(path), hash.Sum(nil), strings.Join(blocks, ", "))
		return nil
	})
	return cmd
}

// checkReplaceable lets an export replace an earlier archive, and nothing else.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if path == "-" || errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	if err == nil && info.Mode().IsRegular() {
		if _, release, err := openArchive(nil, path); err == nil {
			return release()
		}
	}
	return fmt.Errorf("%s exists and is no archive, so it is not overwritten; name another file", path)
}

// writeTo streams to a file that appears only once it is whole, or to standard output if its name is a dash.
func writeTo(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(cmd.OutOrStdout())
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil || path == "" {
		return cli.BadInputf("%q is not a file in a folder that exists", path)
	}
	return atomicfile.Stream(path, atomicfile.Public, write)
}

// evidenceFlag adds -o for an anchor or a proof.
func evidenceFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "-", "a new file to write it to")
}

// writeEvidence writes an anchor or a proof.
func writeEvidence(cmd *cobra.Command, path string, document any) error {
	return writeNewFile(cmd, path, func(w io.Writer) error { return render.New(w).JSON(document) })
}

// writeNewFile replaces nothing, since an earlier anchor or receipt may be the only proof of a rewrite.
func writeNewFile(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil && path != "-" {
		return cli.BadInputf("%s exists, and is never overwritten; name another file", path)
	}
	return writeTo(cmd, path, write)
}

func anchorCommand() *cobra.Command {
	var from source
	var path string
	cmd := &cobra.Command{
		Use:   "anchor (--dir DIR | --node URL...) [-o FILE]",
		Short: "Write what to publish before the season and each day: its hashes, keys and latest signed headers",
		Args:  cobra.NoArgs,
	}
	from.flags(cmd, false)
	evidenceFlag(cmd, &path)
	cmd.RunE = action(func(cmd *cobra.Command, _ *render.Printer, _ []string) error {
		anchor, err := from.anchor(cmd)
		if err != nil {
			return err
		}
		return writeEvidence(cmd, path, anchor)
	})
	return cmd
}

func (s source) anchor(cmd *cobra.Command) (*audit.Anchor, error) {
	chains, err := s.chains(cmd)
	if err != nil {
		return nil, err
	}
	anchor, err := audit.NewAnchor(cmd.Context(), chains.Readers[0].Terms(), chains.Histories)
	return anchor, errors.Join(err, chains.Close())
}
