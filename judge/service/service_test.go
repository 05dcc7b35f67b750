package service_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/judge/files"
	"github.com/genesis-arena/gynt/judge/service"
)

const manifest = "name: Word-Count\ndescription: >\n  Counts\n  words.\ncannot: Fly.\nprice: $0.50\nruntime: Python\nentry: .\\src\\main.py\n"

func folder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "service")
	require.NoError(t, files.Tree{"service.yaml": []byte(manifest), "src/main.py": nil, ".git/config": nil}.Write(dir))
	return dir
}

func TestAFolderIsReadAsItsAuthorMeantIt(t *testing.T) {
	s, err := service.Load(folder(t))
	require.NoError(t, err)
	require.Equal(t, service.Manifest{
		Name: "word-count", Version: 1, Description: "Counts words.", Cannot: "Fly.", Price: 500_000, Runtime: "python", Entry: "src/main.py",
		Author: service.Author{Attempts: 1},
	}, s.Manifest)
	require.Equal(t, []string{"service.yaml", "src/main.py"}, s.Files.Paths())

	again, err := service.FromCanonical(s.Canonical())
	require.NoError(t, err)
	require.Equal(t, s.Hash(), again.Hash())
	again.Files["src/main.py"] = []byte(" ")
	require.NotEqual(t, s.Hash(), again.Hash())
}

func TestABadFolderIsRefusedWithItsCause(t *testing.T) {
	outside := t.TempDir()
	edit := func(from, to string) func(string) error {
		return func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "service.yaml"), []byte(strings.Replace(manifest, from, to, 1)), 0o600)
		}
	}
	for want, spoil := range map[string]func(dir string) error{
		"has no service.yaml":                             func(dir string) error { return os.Remove(filepath.Join(dir, "service.yaml")) },
		`service.yaml:8: entry: there is no file "src/ma`: func(dir string) error { return os.Remove(filepath.Join(dir, "src/main.py")) },
		`entry: there is no file "../main.py"`:            edit(`.\src\`, "../"),
		"not valid YAML":                                  edit("Fly.", "[Fly."),
		"cannot: this key is required":                    edit("cannot: Fly.\n", ""),
		`"cobol" is not a runtime; they are starlark`:     edit("Python", "COBOL"),
		"out is a symbolic link":                          func(dir string) error { return os.Symlink(outside, filepath.Join(dir, "out")) },
		"src/in.py is a symbolic link":                    func(dir string) error { return os.Symlink("main.py", filepath.Join(dir, "src/in.py")) },
		"pipe is not a plain file":                        func(dir string) error { return syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600) },
		"nested deeper than 16 folders":                   func(dir string) error { return os.MkdirAll(filepath.Join(dir, strings.Repeat("a/", 200)), 0o700) },
		"it has more than 4 MiB":                          func(dir string) error { return os.Truncate(filepath.Join(dir, "src/main.py"), 1<<36) },
		"more than 1000 files and folders": func(dir string) (err error) {
			for i := range 1000 {
				err = errors.Join(err, os.Mkdir(filepath.Join(dir, fmt.Sprint(i)), 0o700))
			}
			return err
		},
	} {
		dir := folder(t)
		require.NoError(t, spoil(dir))
		_, err := service.Load(dir)
		require.ErrorContains(t, err, want)
	}
}

func TestAPathThatWasSentCannotLeaveItsFolder(t *testing.T) {
	for _, name := range []string{"../x", "/etc/x", "a/../../x", `a\b`, "a\x00b", "a\nb", "", "src/main.py/x"} {
		_, err := service.New(files.Tree{"service.yaml": []byte(manifest), "src/main.py": nil, name: nil})
		require.Error(t, err, name)
	}
}

func FuzzASubmissionThatIsAcceptedIsReadBackTheSame(f *testing.F) {
	f.Add(manifest, "src/main.py")
	f.Add(manifest+"hosts: [api.example.com]\npackages: [{name: twice, version: 1.0}]\nauthor: {agent: ann, tokens: 5}\n", `src\main.py`)
	f.Fuzz(func(t *testing.T, manifest, name string) {
		s, err := service.FromTexts(map[string]string{service.ManifestFile: manifest, name: ""})
		if err != nil {
			return
		}
		require.Contains(t, s.Files, s.Entry)
		again, err := service.FromCanonical(s.Canonical())
		require.NoError(t, err)
		require.Equal(t, s.Manifest, again.Manifest)
		require.Equal(t, s.Hash(), again.Hash())
	})
}
