package packages

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/genesis-arena/gynt/judge/files"
)

// Pip would run a source archive to learn what it needs. So it is offered only wheels, and for each source archive, commit or stub a
// stand-in that holds nothing but what the judge has read there. Its tag is the one that pip likes least, so a real wheel comes first.
const standInTag = "-py30-none-any.whl"

func pypi() *ecosystem {
	return &ecosystem{
		name: "pypi", osv: "PyPI", runtimes: []string{"python"}, client: "pip",
		spelling: `\w[\w.-]*` + withExtras, takesSource: true, anySeparator: true,
		registries: []string{"https://pypi.org/simple", "https://files.pythonhosted.org"},
		accept:     "application/vnd.pypi.simple.v1+json", serve: servePyPI,
		resolve: resolvePyPI, describe: describePyPI,
		// What a source archive is built with may itself be one, so those that fail are tried again after the rest.
		// Each goes by way of an empty folder, because pip passes over a namespace that is there already.
		script: `add() {
  python3 -m pip install --quiet --no-index --no-deps --no-cache-dir --no-build-isolation --target /tmp/one "$@" && cp -R /tmp/one/. . && rm -r /tmp/one
}
if [ -d /input/wheels ]; then add /input/wheels/*; fi
export PYTHONPATH=/tmp/out
set -- $(find /input -path '/input/sources/*' | sort)
for attempt in 1 2; do
  left=
  for source; do add "$source" 2>/dev/null || left="$left $source"; done
  set -- $left
done
for source; do add "$source"; done`,
		env: []string{"PYTHONPATH=" + dir},
	}
}

// pypiFile is one of a project's, in the JSON form of the simple API.
type pypiFile struct {
	Filename       string            `json:"filename"`
	URL            string            `json:"url"`
	Hashes         map[string]string `json:"hashes"`
	RequiresPython string            `json:"requires-python,omitempty"`
	Yanked         any               `json:"yanked,omitempty"`
	Uploaded       string            `json:"upload-time,omitempty"`
}

// pythonVersion is one that can stand in a file's name.
const pythonVersion = `\d[\w.!+]*?`

var (
	sourceName    = regexp.MustCompile(`-(` + pythonVersion + `)\.(tar\.gz|zip)$`)
	sourceVersion = regexp.MustCompile(`^` + pythonVersion + `$`)
)

// offered returns the name under which pip is offered a file, or nothing.
func (f pypiFile) offered(project string) string {
	if found := sourceName.FindStringSubmatch(f.Filename); found != nil {
		return standInName(project, found[1])
	}
	if strings.HasSuffix(f.Filename, ".whl") && !strings.HasSuffix(f.Filename, standInTag) {
		return f.Filename
	}
	return ""
}

func standInName(project, version string) string {
	return strings.ReplaceAll(plainName(project), "-", "_") + "-" + version + standInTag
}

func pypiFiles(ctx context.Context, j *job, project string) ([]pypiFile, error) {
	var page struct{ Files []pypiFile }
	address := j.registry(ctx, 0) + "/" + plainName(project) + "/"
	err := j.getJSON(ctx, address, &page)
	base, _ := url.Parse(address) // It has been fetched, or there are no files.
	for i, f := range page.Files {
		if absolute, err := base.Parse(f.URL); err == nil {
			absolute.Fragment = ""
			page.Files[i].URL = absolute.String()
		}
	}
	return page.Files, err
}

func pypiFileOf(ctx context.Context, j *job, project, offered string) (pypiFile, error) {
	all, err := pypiFiles(ctx, j, project)
	if i := slices.IndexFunc(all, func(f pypiFile) bool { return f.offered(project) == offered }); i >= 0 {
		return all[i], nil
	}
	return pypiFile{}, cmp.Or(err, refusef("the registry does not have it"))
}

// Pip goes by a URL's ending, and would run what it took for a source archive.
var pypiRoute = regexp.MustCompile(`^[\w.-]+/([\w.+!-]+\.whl)?$`)

// servePyPI answers PROJECT/ and PROJECT/FILE.
func servePyPI(ctx context.Context, j *job, route string) ([]byte, error) {
	route, _ = url.PathUnescape(route) // What cannot be read names no project.
	if !pypiRoute.MatchString(route) {
		return nil, refusef("only wheels are offered")
	}
	project, file, _ := strings.Cut(route, "/")
	own := j.sources[plainName(project)]
	switch {
	case file == "":
		return pypiPage(ctx, j, project, own)
	case own != nil:
		r, err := own.requirements()
		return r.standIn(project), err
	}
	f, err := pypiFileOf(ctx, j, project, file)
	if err != nil {
		return nil, err
	}
	archive, err := j.get(ctx, f.URL)
	if err != nil || f.Filename == file {
		return archive, err
	}
	// If it cannot be read it is offered all the same, so that vetting can say why it is refused.
	r, _ := readRequirements(archive)
	r.version = sourceName.FindStringSubmatch(f.Filename)[1]
	return r.standIn(project), nil
}

func pypiPage(ctx context.Context, j *job, project string, own *source) (_ []byte, err error) {
	var all []pypiFile
	if own == nil {
		all, err = pypiFiles(ctx, j, project)
	} else {
		var r requirements
		r, err = own.requirements()
		all = []pypiFile{{Filename: "source-" + r.version + ".zip"}}
	}
	offers := []pypiFile{}
	for _, f := range all {
		if name := f.offered(project); name != "" {
			offers = append(offers, pypiFile{Filename: name, URL: url.PathEscape(name), Hashes: map[string]string{}, RequiresPython: f.RequiresPython, Yanked: f.Yanked})
		}
	}
	return encode(map[string]any{"meta": map[string]string{"api-version": "1.0"}, "name": project, "files": offers}), err
}

var requirementName = regexp.MustCompile(`^[\w.-]*`)

func resolvePyPI(ctx context.Context, j *job) error {
	input := files.Tree{}
	for _, p := range j.service.Packages {
		input["wanted"] = fmt.Appendln(input["wanted"], strings.TrimSuffix(p.Name+"=="+p.Version, "=="))
	}
	// A dependency that is a URL reaches at most a wheel, and so is never built.
	out, err := j.runResolver(ctx, `python3 -m pip install --quiet --dry-run --ignore-installed --only-binary :all: --no-cache-dir --retries 0 \
  --index-url "$REGISTRY/0" --report report.json --requirement /input/wanted`, input)
	if err != nil {
		return err
	}
	var report struct {
		Install []struct {
			Direct   bool                 `json:"is_direct"`
			Download struct{ URL string } `json:"download_info"`
			Metadata struct {
				Name, Version string
				Requires      []string `json:"requires_dist"`
			}
		}
	}
	if err := json.Unmarshal(out["report.json"], &report); err != nil {
		return err
	}
	for _, found := range report.Install {
		file, _ := url.PathUnescape(path.Base(found.Download.URL))
		p := &locked{Entry: Entry{Name: found.Metadata.Name}, Place: "wheels/" + file}
		if s := j.sources[plainName(p.Name)]; s != nil {
			p, s.Place = &s.locked, "sources/"+plainName(p.Name)+".tar.gz"
			for name, data := range s.stub {
				j.lock.Files["out/"+name] = data
			}
		}
		if p.Version = found.Metadata.Version; found.Direct {
			return refusef("%s is asked for by a URL, and not from the registry", p)
		}
		for _, requirement := range found.Metadata.Requires {
			p.Needs = append(p.Needs, requirementName.FindString(requirement))
		}
		j.lock.Packages = append(j.lock.Packages, p)
	}
	return nil
}

func describePyPI(ctx context.Context, j *job, p *locked) error {
	f, err := pypiFileOf(ctx, j, p.Name, path.Base(p.Place))
	if !strings.HasSuffix(f.Filename, ".whl") {
		p.Place = "sources/" + plainName(p.Name) + sourceName.FindString(f.Filename)
	}
	p.URL, p.Digest, p.Published = f.URL, digest{"sha256", f.Hashes["sha256"]}, when(f.Uploaded)
	return err
}
