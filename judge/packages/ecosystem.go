package packages

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/genesis-arena/gynt/judge/files"
	"github.com/genesis-arena/gynt/judge/service"
)

// ecosystem is an adapter: all that differs between one and another.
type ecosystem struct {
	// osv is what OSV calls it.
	name, osv    string
	runtimes     []string
	client       string
	triedForReal bool
	// spelling is that of a name, with any [extras].
	spelling string
	// anyVersion lets a service leave the version out. takesSource lets it name a commit, and stand a stub in for another package's dependency.
	anyVersion, takesSource bool
	// semantic is true if an exact version has three numbers.
	semantic bool
	// anySeparator is true if the registry takes dots, hyphens and underscores in a name for the same.
	anySeparator bool

	// registries is its official addresses. mirror returns the first of them as this machine's own client has it, if it can.
	registries []string
	mirror     func(context.Context) string
	accept     string
	// serve answers the resolver in place of the registry.
	serve func(ctx context.Context, j *job, path string) ([]byte, error)

	// resolve fills the lock with names, versions and places. describe adds what the registry says of one.
	resolve  func(context.Context, *job) error
	describe func(context.Context, *job, *locked) error
	// opaque returns the date of an archive that only the installer can read, in the sandbox, and false for any other.
	opaque func(archive []byte) (time.Time, bool)
	// nested is the member of an archive that has the package's files in an archive of their own.
	nested string
	// script installs. It starts in a copy of /input/out, which becomes the install.
	script string

	env, flags []string
	alsoAtRoot string
	adapt      func(*job) files.Tree
}

func ecosystems() []*ecosystem {
	return []*ecosystem{npm(), golang(), debian(), pypi(), crates(), maven(), nuget(), packagist(), rubygems(), pub()}
}

func ecosystemOf(runtime string) *ecosystem {
	all := ecosystems()
	if i := slices.IndexFunc(all, func(e *ecosystem) bool { return slices.Contains(e.runtimes, runtime) }); i >= 0 {
		return all[i]
	}
	return nil
}

const maxDeclared = 100

// No wildcard and no range fits, and nothing that a resolver would take for an option, a path or a URL.
var versionSpelling = regexp.MustCompile(`^v?\d[\w.+~:!-]{0,99}$`)

// To some resolvers, fewer than three numbers are a range.
var semanticVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+($|[-+])`)

// speller returns a test of names.
func (e *ecosystem) speller() func(string) bool {
	spelling := regexp.MustCompile("^(?:" + e.spelling + ")$")
	return func(name string) bool {
		return len(name) <= service.MaxText && spelling.MatchString(name) && !strings.Contains(name, "..")
	}
}

func (e *ecosystem) check(s *service.Service) error {
	if len(s.Packages) > maxDeclared {
		return refusef("a service may name %d packages", maxDeclared)
	}
	var refused []Refusal
	spelled := e.speller()
	for i, p := range s.Packages {
		reason := e.fault(s, p)
		if !spelled(p.Name) {
			reason = "that is not a name in " + e.name
		} else if slices.ContainsFunc(s.Packages[:i], func(other service.Package) bool { return plainName(other.Name) == plainName(p.Name) }) {
			reason = "it is named twice"
		}
		if reason != "" {
			refused = append(refused, Refusal{[]string{fmt.Sprintf("%.80q", p.Name)}, reason})
		}
	}
	if len(refused) > 0 {
		return &RefusedError{refused}
	}
	return nil
}

func (e *ecosystem) fault(s *service.Service, p service.Package) string {
	switch {
	case p.Git != "" && !e.takesSource:
		return "only a Python or an npm package can come from a commit"
	case p.Git != "" && (p.Ref == "" || p.Version+p.Stub != ""), p.Git == "" && p.Ref != "":
		return "git goes with a ref, and with no version or stub"
	case p.Stub != "" && len(stubFiles(s, p)) == 0:
		return fmt.Sprintf("its stub %.80q is no file or folder of the service", p.Stub)
	case p.Version == "" && (p.Git+p.Stub != "" || e.anyVersion):
	case !versionSpelling.MatchString(p.Version) || strings.HasSuffix(strings.ToLower(p.Version), ".x"), e.semantic && !semanticVersion.MatchString(p.Version):
		return "give its exact version, such as 1.2.3"
	}
	return ""
}

// extras splits requests[socks] into its name and its extras, which are a crate's features.
func extras(name string) (string, []string) {
	name, list, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	return name, strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

const withExtras = `(\[[\w, -]+\])?`

var separators = regexp.MustCompile(`[-_.]+`)

// plainName is a name as a chain is traced by it: most registries ignore its case, and some its separators.
func plainName(name string) string {
	name, _ = extras(name)
	return separators.ReplaceAllString(strings.ToLower(name), "-")
}

// firstWord returns nothing for a blank text.
func firstWord(text string) string { return append(strings.Fields(text), "")[0] }

// stubFiles returns a stub's file, or the files in its folder, by their paths from where the stub is.
func stubFiles(s *service.Service, p service.Package) files.Tree {
	stub, tree := files.Clean(p.Stub), files.Tree{}
	for name, data := range s.Files {
		if name == stub || strings.HasPrefix(name, stub+"/") {
			tree[name[strings.LastIndex(stub, "/")+1:]] = data
		}
	}
	return tree
}
