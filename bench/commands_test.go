package bench_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// program is the path of a command, built as `make build` does.
type program string

func buildArena(b *testing.B) program {
	b.Helper()
	path := filepath.Join(b.TempDir(), "arena")
	output, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, "../cmd/arena").CombinedOutput()
	require.NoError(b, err, "%s", output)
	return program(path)
}

// usage is what a command printed, and what it took.
type usage struct {
	output  []byte
	elapsed time.Duration
	// peakMiB is never less than the benchmark's own memory when it started the command.
	peakMiB float64
}

func (p program) run(b *testing.B, args ...string) (u usage) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), string(p), args...)
	var err error
	u.elapsed = timed(func() { u.output, err = cmd.Output() })
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		b.Fatalf("%s: %v\n%s%s", args, err, u.output, exit.Stderr)
	}
	require.NoError(b, err)
	// Linux counts in KiB, and macOS in bytes.
	if u.peakMiB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 10); runtime.GOOS == "darwin" {
		u.peakMiB /= 1 << 10
	}
	return u
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
