package judge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/net/netutil"

	"github.com/genesis-arena/gynt/judge/internal/star"
	"github.com/genesis-arena/gynt/judge/sandbox"
)

// socketFile is where a sandbox has its one way out, and the variable WALL_SOCKET says so.
const socketFile = "/wall/socket"

// CallThrough is Call for a program that may make HTTP requests, over a Unix socket that a handler
// serves. It returns once the handler has, so that every request is accounted for.
func (p *Program) CallThrough(ctx context.Context, input []byte, wall http.Handler) (output []byte, err error) {
	const anyone, mostConnections = 0o777, 8
	private, err := sandbox.NewFolder()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	path := filepath.Join(private, filepath.Base(socketFile))
	listener, err := listen(ctx, path)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: wall, ReadTimeout: p.limits.Time, WriteTimeout: p.limits.Time, ErrorLog: log.New(io.Discard, "", 0)}
	go server.Serve(netutil.LimitListener(listener, mostConnections)) //nolint:errcheck // It returns only once it is shut down.
	defer func() { err = errors.Join(err, server.Shutdown(context.WithoutCancel(ctx))) }()
	if err := os.Chmod(path, anyone); err != nil {
		return nil, err
	}

	through := *p
	through.mounts = append(slices.Clone(p.mounts), sandbox.Mount{Host: path, Inside: socketFile})
	through.toolchain.Env = append(slices.Clone(p.toolchain.Env), star.SocketVariable+"="+socketFile)
	return through.Call(ctx, input)
}

// listen goes by way of the folder's descriptor where it can, since a socket's path may have only about 100 bytes.
func listen(ctx context.Context, path string) (net.Listener, error) {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if runtime.GOOS == "linux" {
		path = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path))
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if socket, ok := listener.(*net.UnixListener); ok {
		socket.SetUnlinkOnClose(false) // By then the descriptor is another file's.
	}
	return listener, err
}
