//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

func openBubblewrap(context.Context, string, Options) (Sandbox, error) {
	return nil, errors.New("it needs Linux")
}
