package packages

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// The sandbox's user must be able to read all, whatever the umask.
const openFolder, openFile = 0o755, 0o644

func makeFolder(root *os.Root, name string) error {
	if name == "." {
		return nil
	}
	err := root.Mkdir(name, openFolder)
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(makeFolder(root, path.Dir(name)), root.Mkdir(name, openFolder))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return cmp.Or(err, root.Chmod(name, openFolder))
}

func put(root *os.Root, name string, data []byte, executable bool) error {
	mode := fs.FileMode(openFile)
	if executable {
		mode = openFolder
	}
	// The name may be a folder's, which with a file's mode could not be removed.
	if err := cmp.Or(makeFolder(root, path.Dir(name)), root.WriteFile(name, data, mode)); err != nil {
		return err
	}
	return root.Chmod(name, mode)
}

// unpack writes an archive's plain files under a folder.
func unpack(root *os.Root, folder string, strip bool, archive []byte, room *allowance) error {
	_, err := walk(archive, func(m member) error {
		name := path.Clean(m.name)
		if strip {
			_, name, _ = strings.Cut(name, "/")
		}
		if err := room.admit(m); err != nil || !m.Mode().IsRegular() || m.link != "" || name == "" {
			return err
		}
		return m.write(root, path.Join(folder, name))
	})
	return err
}

func (m member) write(root *os.Root, name string) error {
	data, err := m.read()
	if err != nil {
		return err
	}
	return blame(put(root, name, data, m.Mode()&0o100 != 0))
}

// extract writes what an install made. It keeps the links, which only a sandbox follows, and makes them last so that nothing is written through one.
func extract(folder string, stream []byte) error {
	if err := cmp.Or(os.Mkdir(folder, openFolder), os.Chmod(folder, openFolder)); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	var links []member
	room := new(allowance)
	_, err = walk(stream, func(m member) error {
		switch err := room.admit(m); {
		case err != nil:
			return err
		case m.IsDir():
			return blame(makeFolder(root, path.Clean(m.name)))
		case m.Mode().IsRegular():
			return m.write(root, path.Clean(m.name))
		case m.Mode().Type() == fs.ModeSymlink:
			links = append(links, m)
		}
		return nil
	})
	for i := 0; err == nil && i < len(links); i++ {
		err = blame(root.Symlink(links[i].link, path.Clean(links[i].name)))
	}
	return err
}

// blame tells a path that cannot be written, which is the archive's fault, from a disk that fails.
func blame(err error) error {
	for _, ours := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EIO, syscall.EROFS, syscall.EMFILE, fs.ErrPermission} {
		if err == nil || errors.Is(err, ours) {
			return err
		}
	}
	return refusef("its archive cannot be unpacked: %v", err)
}
