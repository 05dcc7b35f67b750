package docs_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func files(t *testing.T, suffix string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		data, err := os.ReadFile(path)
		found[path] = string(data)
		return err
	}))
	require.NotEmpty(t, found)
	return found
}

func TestEveryTestThatTheDocsNameExists(t *testing.T) {
	code := strings.Join(slices.Collect(maps.Values(files(t, "_test.go"))), "")

	for path, page := range files(t, ".md") {
		for _, name := range regexp.MustCompile(`\b(Test|Benchmark)[A-Z]\w+`).FindAllString(page, -1) {
			assert.True(t, strings.Contains(code, "func "+name+"("), "%s names %s", path, name) //nolint:testifylint // Contains would print all the code.
		}
	}
}

func TestEveryLinkLeadsToAFile(t *testing.T) {
	for path, page := range files(t, ".md") {
		for _, link := range regexp.MustCompile(`]\(([^):#]+)[)#]`).FindAllStringSubmatch(page, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), link[1]))
			assert.NoError(t, err, path)
		}
	}
}
