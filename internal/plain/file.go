package plain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
)

// ReadFile reads a text file of at most limit bytes, as Decode does. Its errors leave the path to the caller.
func ReadFile(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", cmp.Or(errors.Unwrap(err), err)
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("it has more than %d bytes", limit)
	}
	return Decode(data)
}
