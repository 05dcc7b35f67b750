package judge_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/judge"
	"github.com/genesis-arena/gynt/judge/packages"
	"github.com/genesis-arena/gynt/judge/policy"
	"github.com/genesis-arena/gynt/judge/sandbox"
	"github.com/genesis-arena/gynt/judge/service"
)

type object = map[string]any

const longAgo = "2020-01-02T03:04:05Z"

// registry is any registry or forge, and OSV's API, on loopback. It serves what a test has put at each path.
type registry struct {
	*httptest.Server
	t        testing.TB
	requests atomic.Int32
	files    sync.Map
	// advisories is by a package's name.
	advisories map[string]object

	config packages.Config
	cache  string
	// later moves the judge's clock.
	later time.Duration
}

// newRegistry returns one that stands for every address of some ecosystems and forges. Any other is the real one.
func newRegistry(t testing.TB, names ...string) *registry { //nolint:thelper // It is a constructor.
	r := &registry{t: t, advisories: map[string]object{}, cache: t.TempDir()}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	r.config = packages.Config{Advisories: r.URL, CacheSize: 1 << 30, Registries: map[string][]string{}}
	for _, name := range names {
		r.config.Registries[name] = slices.Repeat([]string{r.URL}, 5)
	}
	return r
}

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.requests.Add(1)
	if request.URL.Path == "/v1/query" {
		var question struct {
			Package struct{ Name string }
			Page    string `json:"page_token"`
		}
		_ = json.NewDecoder(request.Body).Decode(&question)
		answer := object{}
		if advisory := r.advisories[question.Package.Name]; advisory != nil && question.Page == "" {
			answer = object{"vulns": []object{{"id": "GHSA-a-mere-bug"}}, "next_page_token": "2"}
		} else if advisory != nil {
			answer = object{"vulns": []object{advisory}}
		}
		_ = json.NewEncoder(w).Encode(answer)
		return
	}
	switch found, _ := r.files.Load(request.URL.Path); file := found.(type) {
	case []byte:
		published, _ := time.Parse(time.RFC3339, longAgo)
		http.ServeContent(w, request, "", published, bytes.NewReader(file))
	case func(http.ResponseWriter):
		file(w)
	default:
		http.NotFound(w, request)
	}
}

// put serves bytes, a text, or the JSON of anything else, and returns its URL.
func (r *registry) put(path string, content any) string {
	switch c := content.(type) {
	case string:
		content = []byte(c)
	case object, []object:
		content = []byte(asJSON(c))
	}
	r.files.Store(path, content)
	return r.URL + path
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (r *registry) judge() *judge.Judge {
	box, err := sandbox.Open(r.t.Context(), sandbox.Options{Backend: sandbox.Bubblewrap})
	need(r.t, err)
	store := packages.NewStore(r.cache, r.config)
	store.Now = func() time.Time { return time.Now().Add(r.later) }
	return judge.New(judge.Options{Sandbox: box, Key: ed25519.NewKeyFromSeed(make([]byte, 32)), Policy: policy.Of(commitment.Exhibition()), Packages: store})
}

// using returns a service with packages, which are given as YAML.
func using(tb testing.TB, wanted, runtime string, code ...string) *service.Service {
	tb.Helper()
	tree := serviceOf(tb, runtime, code...).Files
	tree[service.ManifestFile] = fmt.Appendf(tree[service.ManifestFile], "packages: [%s]\n", wanted)
	s, err := service.New(tree)
	require.NoError(tb, err)
	return s
}

// tarOf returns a tar of names and contents. With a commit, it states that as git's do.
func tarOf(commit string, namesAndContents ...string) []byte {
	var archive bytes.Buffer
	entries := tar.NewWriter(&archive)
	if commit != "" {
		_ = entries.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": commit}})
	}
	made, _ := time.Parse(time.RFC3339, longAgo)
	for pair := range slices.Chunk(namesAndContents, 2) {
		_ = entries.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1])), Mode: 0o644, ModTime: made})
		_, _ = entries.Write([]byte(pair[1]))
	}
	_ = entries.Close()
	return archive.Bytes()
}

func gzipped(data []byte) []byte {
	var zipped bytes.Buffer
	stream := gzip.NewWriter(&zipped)
	_, _ = stream.Write(data)
	_ = stream.Close()
	return zipped.Bytes()
}

func tgz(namesAndContents ...string) []byte { return gzipped(tarOf("", namesAndContents...)) }

func zipOf(comment string, namesAndContents ...string) []byte {
	var archive bytes.Buffer
	entries := zip.NewWriter(&archive)
	_ = entries.SetComment(comment)
	for pair := range slices.Chunk(namesAndContents, 2) {
		file, _ := entries.Create(pair[0])
		_, _ = file.Write([]byte(pair[1]))
	}
	_ = entries.Close()
	return archive.Bytes()
}

func sha512Of(data []byte) string {
	sum := sha512.Sum512(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// npm publishes version 1.0.0 of a package. Its manifest may have a time, which is the registry's. It returns the archive's path.
func (r *registry) npm(name string, manifest object, namesAndContents ...string) string {
	manifest["name"], manifest["version"] = name, "1.0.0"
	inner := []string{"package/package.json", asJSON(manifest)}
	for pair := range slices.Chunk(namesAndContents, 2) {
		inner = append(inner, "package/"+pair[0], pair[1])
	}
	return r.npmArchive(manifest, tgz(inner...))
}

func (r *registry) npmArchive(manifest object, archive []byte) string {
	name := fmt.Sprint(manifest["name"])
	path := "/" + name + "/-/" + name[strings.LastIndex(name, "/")+1:] + "-1.0.0.tgz"
	published, given := manifest["time"]
	if !given {
		published = longAgo
	}
	manifest["dist"] = object{"tarball": r.put(path, archive), "integrity": "sha512-" + sha512Of(archive)}
	r.put("/"+name, object{"name": name, "dist-tags": object{"latest": "1.0.0"}, "versions": object{"1.0.0": manifest}, "time": object{"1.0.0": published}})
	return path
}
