package shape

import (
	_ "embed" // For go:embed.
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
)

//go:embed languages.yaml
var languagesFile []byte

// language is named after its grammar.
type language struct {
	// Files is extensions, and whole names.
	Files []string
	Like  string
	// Comments finds those of which the grammar makes no node.
	Comments string
	// Scripts is true if it holds JavaScript or TypeScript.
	Scripts                               bool
	Types, Functions, Supertypes, Imports []string
}

var languages = sync.OnceValue(func() (all map[string]language) {
	if err := yaml.UnmarshalWithOptions(languagesFile, &all, yaml.Strict()); err != nil {
		panic(err) // It is compiled in, and every test reads it.
	}
	return all
})

// Languages returns their names.
func Languages() []string { return slices.Sorted(maps.Keys(languages())) }

var objectiveC = regexp.MustCompile(`(?m)^\s*(@(interface|implementation|protocol|import)\b|#import\b)`)

// languageOf returns a file's, or nothing. Two extensions are shared, and go by what the file holds.
func languageOf(name, text string) string {
	extension := strings.ToLower(path.Ext(name))
	switch {
	case (extension == ".h" || extension == ".m") && objectiveC.MatchString(text):
		return "objc"
	case extension == ".m" && !strings.Contains(text, "#include"):
		return "matlab"
	}
	for grammar, l := range languages() {
		if slices.Contains(l.Files, extension) || slices.Contains(l.Files, path.Base(name)) {
			return grammar
		}
	}
	return ""
}

// withoutComments takes out those that the reader could not tell from code.
func (l language) withoutComments(text string) string {
	if l.Comments == "" {
		return text
	}
	return regexp.MustCompile("(?m)"+l.Comments).ReplaceAllString(text, "")
}

// patterns returns a language's own of one kind, with those of any that it is like.
func patterns(grammar string, kind func(language) []string) (all []string) {
	for ; grammar != ""; grammar = languages()[grammar].Like {
		all = append(all, kind(languages()[grammar])...)
	}
	return all
}

var stepForm = regexp.MustCompile(`^(?:([\w|]*):)?([\w|*]*)(?:\(([\w|-]*)\))?(?:#([\d|]+))?$`)

// compile turns patterns into one expression for the trails that the reader writes.
func compile(patterns []string) *regexp.Regexp {
	part := func(choices string) string {
		if choices == "" {
			return `[\w-]*`
		}
		return "(?:" + strings.ReplaceAll(choices, "*", `\w*`) + ")"
	}
	var forms []string
	for _, pattern := range patterns {
		var steps []string
		for step := range strings.FieldsSeq(pattern) {
			if step == ".." {
				steps = append(steps, `.*`)
				continue
			}
			p := stepForm.FindStringSubmatch(step)
			steps = append(steps, part(p[1])+":"+part(p[2])+`\(`+part(p[3])+`\)#`+part(p[4]))
		}
		forms = append(forms, strings.Join(steps, " "))
	}
	return regexp.MustCompile(`(?:^| )(?:` + strings.Join(forms, "|") + `)$`)
}
