package packages

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/genesis-arena/gynt/judge/contract"
)

// The limits on one archive, and on all of an install's together.
const maxUnpacked, maxFiles = 512 << 20, 100_000

// member is a file, a folder or a link in an archive.
type member struct {
	name, link string
	fs.FileInfo
	open func() (io.Reader, error)
}

// walk reads a zip, or a tar that may be gzipped, in memory. It returns the commit that the archive states, if any.
func walk(archive []byte, visit func(member) error) (commit string, err error) {
	const longestLink = 4096
	if bytes.HasPrefix(archive, []byte("PK")) {
		reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		if err != nil {
			return "", damaged(err)
		}
		for i := 0; err == nil && i < len(reader.File); i++ {
			m := member{name: reader.File[i].Name, FileInfo: reader.File[i].FileInfo(), open: func() (io.Reader, error) { return reader.File[i].Open() }}
			if m.Mode()&fs.ModeSymlink != 0 && m.Size() <= longestLink {
				target, _ := m.read() // A link that cannot be read leads nowhere.
				m.link = string(target)
			}
			err = visit(m)
		}
		return reader.Comment, err
	}
	var stream io.Reader = bytes.NewReader(archive)
	if unzipped, err := gzip.NewReader(bytes.NewReader(archive)); err == nil {
		stream = unzipped
	}
	// Headers and padding can be a bomb too.
	for reader := tar.NewReader(io.LimitReader(stream, 2*maxUnpacked)); err == nil; {
		switch h, readErr := reader.Next(); {
		case errors.Is(readErr, io.EOF):
			return commit, nil
		case readErr != nil:
			err = damaged(readErr)
		case h.Typeflag == tar.TypeXGlobalHeader:
			commit = h.PAXRecords["comment"]
		default:
			err = visit(member{h.Name, h.Linkname, h.FileInfo(), func() (io.Reader, error) { return reader, nil }})
		}
	}
	return "", err
}

func damaged(err error) error { return refusef("its archive is damaged: %v", err) }

func (m member) read() ([]byte, error) {
	content, err := m.open()
	if err != nil {
		return nil, damaged(err)
	}
	data, err := io.ReadAll(io.LimitReader(content, min(m.Size(), maxUnpacked)))
	if err != nil {
		return nil, damaged(err)
	}
	return data, nil
}

// allowance counts what is unpacked. It is safe for concurrent use.
type allowance struct{ size, files atomic.Int64 }

// admit refuses a member that leaves its folder, or is past a limit.
func (a *allowance) admit(m member) error {
	switch {
	// Some installers take a backslash for a separator, and the judge does not. A path must stay inside either way.
	case !filepath.IsLocal(m.name), !filepath.IsLocal(strings.ReplaceAll(m.name, `\`, "/")):
		return refusef("its archive has a path that leaves its folder: %.80q", m.name)
	case m.Size() < 0 || m.Size() > maxUnpacked || a.size.Add(m.Size()) > maxUnpacked || a.files.Add(1) > maxFiles:
		return refusef("it unpacks to more than %s, or %d files", contract.Size(maxUnpacked), maxFiles)
	}
	return nil
}

// survey is what an archive says of itself.
type survey struct {
	commit string
	newest time.Time
}

// inspect holds an archive to the limits, whether the judge or an installer is going to unpack it.
func (e *ecosystem) inspect(archive []byte) (s survey, err error) {
	if e.opaque != nil {
		if made, ok := e.opaque(archive); ok {
			return survey{newest: made}, nil
		}
	}
	room := new(allowance)
	check := func(m member) error {
		if m.ModTime().After(s.newest) {
			s.newest = m.ModTime()
		}
		if m.link != "" && (path.IsAbs(m.link) || !filepath.IsLocal(path.Join(path.Dir(m.name), m.link))) {
			return refusef("its archive has a link that leaves its folder: %.80q", m.name)
		}
		return room.admit(m)
	}
	s.commit, err = walk(archive, func(m member) error {
		if err := check(m); err != nil || e.nested == "" || m.name != e.nested {
			return err
		}
		inner, err := m.read()
		if err == nil {
			_, err = walk(inner, check)
		}
		return err
	})
	return s, err
}

// readMembers returns some small files of an archive, by their paths without its top folder.
func readMembers(archive []byte, wanted func(name string) bool) (map[string][]byte, error) {
	const largest = 1 << 20
	found, room := map[string][]byte{}, new(allowance)
	_, err := walk(archive, func(m member) error {
		err := room.admit(m)
		if _, name, _ := strings.Cut(path.Clean(m.name), "/"); err == nil && m.Size() <= largest && found[name] == nil && wanted(name) {
			found[name], err = m.read()
		}
		return err
	})
	return found, err
}
