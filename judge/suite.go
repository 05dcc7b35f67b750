package judge

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/genesis-arena/gynt/judge/contract"
	"github.com/genesis-arena/gynt/judge/files"
	"github.com/genesis-arena/gynt/judge/runtimes"
	"github.com/genesis-arena/gynt/judge/sandbox"
)

// overlay puts the frozen files over a submission's. It also drops whatever a language could load in
// a frozen file's place: test_sum.pyc, test_sum.so or the folder test_sum, for test_sum.py.
func overlay(submitted, frozen files.Tree) files.Tree {
	stem := func(name string) string {
		base, _, _ := strings.Cut(path.Base(name), ".")
		return path.Join(path.Dir(name), cmp.Or(base, path.Base(name)))
	}
	loadable := []string{"", ".py", ".pyc", ".so", ".js", ".mjs", ".cjs", ".node", ".json"}
	tree := maps.Clone(submitted)
	maps.DeleteFunc(tree, func(name string, _ []byte) bool {
		for own := range frozen {
			// sum.test.js is the test of sum.js, and does not stand for it.
			module := strings.TrimSuffix(own, path.Ext(own))
			shadows := stem(name) == module && slices.Contains(loadable, path.Ext(name))
			if shadows || strings.HasPrefix(name, module+"/") || strings.HasPrefix(name, own+"/") || strings.HasPrefix(own, name+"/") {
				return true
			}
		}
		return strings.Contains("/"+name, "/__pycache__/")
	})
	maps.Copy(tree, frozen)
	return tree
}

// checkSuite runs each test in a sandbox of its own. A test passes by answering with a token that is new for
// that run, so neither an early exit nor printed words pass. Code that shares the process could still dig it out.
func checkSuite(ctx context.Context, p *Program, c *contract.Contract) ([]Check, error) {
	command := p.toolchain.Command(p.toolchain.Run, p.code, p.limits)
	if c.Suite.Entry == "" {
		command = p.toolchain.Command(p.toolchain.Test, runtimes.Program{Files: c.Frozen}, p.limits)
		if !slices.ContainsFunc(p.mounts, func(m sandbox.Mount) bool { return m.Inside == runtimes.DriverDir }) {
			if err := p.mount(runtimes.DriverDir, p.toolchain.DriverFiles()); err != nil {
				return nil, err
			}
		}
	}
	return each(c.Suite.Tests, strings.Clone, func(name string) (Check, error) {
		token := rand.Text()
		output, err := p.exec(ctx, append(slices.Clone(command), name), p.limits, []byte(token+"\n"))
		if failure, ok := errors.AsType[*FailedError](err); ok && failure.Verdict == RuntimeError {
			failure.Verdict = WrongAnswer // That is how a test fails.
		}
		return checkOf(name, err, func() string {
			if bytes.Contains(output, []byte("pass "+token)) {
				return ""
			}
			return "the process ended before the test had reported a pass"
		})
	})
}
