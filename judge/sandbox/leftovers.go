package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// What a run leaves on the host while it lasts is named after the process that made it.
// If that is killed, the next one to open a sandbox clears it away.
const namePrefix = "gynt-judge-"

func newName() string { return fmt.Sprintf("%s%d-%s", namePrefix, os.Getpid(), rand.Text()[:10]) }

// abandoned reports whether a name is one of ours whose process is gone.
func abandoned(name string) bool {
	var pid int
	if _, err := fmt.Sscanf(name, namePrefix+"%d-", &pid); err != nil || pid <= 0 {
		return false
	}
	return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// sweep removes the abandoned entries of a folder. What cannot be removed is another user's.
func sweep(folder string, remove func(path string) error) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() && abandoned(entry.Name()) {
			_ = remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// NewFolder makes a private temporary folder for what a run mounts. The caller removes it.
func NewFolder() (string, error) {
	const private = 0o700
	sweepFolders()
	folder := filepath.Join(os.TempDir(), newName())
	return folder, os.Mkdir(folder, private)
}

var sweepFolders = sync.OnceFunc(func() { sweep(os.TempDir(), os.RemoveAll) })
