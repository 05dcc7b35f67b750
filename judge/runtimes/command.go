package runtimes

import (
	"embed"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/genesis-arena/gynt/judge/files"
	"github.com/genesis-arena/gynt/judge/sandbox"
)

//go:embed driver.py driver.mjs
var drivers embed.FS

// DriverFiles returns what is mounted at DriverDir for a suite.
func (r Runtime) DriverFiles() files.Tree {
	if data, err := drivers.ReadFile(r.Driver); err == nil {
		return files.Tree{r.Driver: data}
	}
	return files.Tree{}
}

// Program is the code that a command is about.
type Program struct {
	Entry string
	Files files.Tree
}

// Command fills in one of the runtime's commands. No shell reads it, so a file's name stays one word.
func (r Runtime) Command(command string, p Program, limits sandbox.Limits) []string {
	inside := func(name string) string { return path.Join(SourceDir, name) }
	fill := strings.NewReplacer(
		"{entry}", inside(p.Entry), "{folder}", "./"+path.Dir(p.Entry), "{class}", className(p), "{memory}", strconv.FormatInt(limits.Memory, 10),
	)
	var words []string
	for word := range strings.FieldsSeq(command) {
		if word != "{sources}" {
			words = append(words, fill.Replace(word))
			continue
		}
		for _, name := range p.Files.Paths() {
			if name == p.Entry || slices.Contains(r.Extensions, path.Ext(name)) {
				words = append(words, inside(name))
			}
		}
	}
	return words
}

var (
	javaPackage = regexp.MustCompile(`(?m)^\s*package\s+([\w.]+)\s*;`)
	notInName   = regexp.MustCompile(`[^\pL\pN_$]`)
)

func className(p Program) string {
	name := notInName.ReplaceAllString(strings.TrimSuffix(path.Base(p.Entry), ".java"), "_")
	if found := javaPackage.FindSubmatch(p.Files[p.Entry]); found != nil {
		return string(found[1]) + "." + name
	}
	return name
}
