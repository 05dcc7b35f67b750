package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/judge/contract"
	"github.com/genesis-arena/gynt/judge/files"
	"github.com/genesis-arena/gynt/judge/runtimes"
	"github.com/genesis-arena/gynt/judge/sandbox"
	"github.com/genesis-arena/gynt/judge/service"
)

// Program is code that has been built, and can be run any number of times, each in a new sandbox.
type Program struct {
	box       sandbox.Sandbox
	toolchain runtimes.Toolchain
	code      runtimes.Program
	limits    sandbox.Limits
	folder    string
	mounts    []sandbox.Mount
	// deadline, if set, is when a judgement has had all its time.
	deadline time.Time
}

// FailedError reports code that did not build, or did not end well. It is the code's fault.
type FailedError struct {
	Verdict Verdict
	Detail  string
}

func (e *FailedError) Error() string { return string(e.Verdict) + ": " + e.Detail }

// Prepare builds a service for its customers. The caller closes it.
func (j *Judge) Prepare(ctx context.Context, s *service.Service) (*Program, error) {
	return j.Build(ctx, string(s.Runtime), runtimes.Program{Entry: s.Entry, Files: s.Files})
}

// Build is Prepare for any code, under its runtime's own limits.
func (j *Judge) Build(ctx context.Context, runtime string, code runtimes.Program) (*Program, error) {
	return j.build(ctx, runtime, code, contract.Limits{})
}

// prepare builds a service as its contract will run it.
func (j *Judge) prepare(ctx context.Context, s Submission) (*Program, error) {
	code := runtimes.Program{Entry: s.Service.Entry, Files: s.Service.Files}
	if suite := s.Contract.Suite; suite != nil {
		r, _ := runtimes.Find(string(s.Service.Runtime))
		if suite.Entry == "" && r.Test == "" {
			return nil, unfitf("a suite for %s needs an entry of its own", r.Name)
		}
		if !slices.ContainsFunc(s.Contract.Frozen.Paths(), func(name string) bool { return slices.Contains(r.Extensions, path.Ext(name)) }) {
			return nil, unfitf("the service is in %s, and the suite has no %s file", r.Name, r.Extensions[0])
		}
		code = runtimes.Program{Entry: cmp.Or(suite.Entry, code.Entry), Files: overlay(code.Files, s.Contract.Frozen)}
	}
	return j.build(ctx, string(s.Service.Runtime), code, s.Contract.Limits)
}

func (j *Judge) build(ctx context.Context, runtime string, code runtimes.Program, tighter contract.Limits) (_ *Program, err error) {
	p := &Program{box: j.options.Sandbox, code: code}
	if p.toolchain, err = j.Toolchain(ctx, runtime); err != nil {
		return nil, err
	}
	if p.limits, err = within(p.toolchain.Class, tighter); err != nil {
		return nil, err
	}
	if p.folder, err = sandbox.NewFolder(); err != nil {
		return nil, err
	}
	if err = p.mount(runtimes.SourceDir, code.Files); err == nil {
		err = p.compile(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// within returns a class's limits for a run, as a contract tightens them.
func within(class runtimes.Class, tighter contract.Limits) (sandbox.Limits, error) {
	// Below this the sandbox itself could not start.
	const leastMemory = 8 << 20
	l := class.Run
	if tighter.Time.Std() > l.Time || int64(tighter.Memory) > l.Memory || int64(tighter.Output) > l.Output {
		return l, unfitf("the contract's limits are above those of the %s class: %s, %s of memory and %s of output",
			class.Name, l.Time, contract.Size(l.Memory), contract.Size(l.Output))
	}
	l.Time, l.Memory, l.Output = cmp.Or(tighter.Time.Std(), l.Time), cmp.Or(int64(tighter.Memory), l.Memory), cmp.Or(int64(tighter.Output), l.Output)
	if l.Memory < leastMemory {
		return l, unfitf("the contract's limit on memory must be at least %s", contract.Size(leastMemory))
	}
	// The scratch folder is memory too, which a watchdog does not see.
	l.Scratch = min(l.Scratch, l.Memory/2)
	return l, nil
}

// Close removes the program's files.
func (p *Program) Close() error { return os.RemoveAll(p.folder) }

func (p *Program) mount(inside string, tree files.Tree) error {
	host := filepath.Join(p.folder, inside)
	p.mounts = append(p.mounts, sandbox.Mount{Host: host, Inside: inside})
	return tree.Write(host)
}

// collect runs a build, and sends what it made out as a tar stream, so that no folder of the host is ever writable.
const collect = `mkdir ` + runtimes.OutDir + ` && "$@" >&2 && exec tar -C ` + runtimes.OutDir + ` -cf - .`

func (p *Program) compile(ctx context.Context) error {
	t, limits := p.toolchain, p.toolchain.Class.Build
	command := t.Command(t.Check, p.code, limits)
	if t.Build != "" {
		command = append([]string{"/bin/sh", "-c", collect, "build"}, t.Command(t.Build, p.code, limits)...)
	}
	output, err := p.exec(ctx, command, limits, nil)
	if failure, ok := errors.AsType[*FailedError](err); ok && failure.Verdict == RuntimeError {
		failure.Verdict = BuildError
	}
	if err != nil || t.Build == "" {
		return err
	}
	built, err := files.ReadTar(output)
	if err != nil {
		return &FailedError{BuildError, "what it built cannot be used: " + err.Error()}
	}
	return p.mount(runtimes.BuildDir, built)
}

// Call runs the program on an input, and returns its output. It returns a *FailedError unless the program ended well.
func (p *Program) Call(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	return p.exec(ctx, append(p.toolchain.Command(p.toolchain.Run, p.code, p.limits), args...), p.limits, input)
}

func (p *Program) exec(ctx context.Context, command []string, limits sandbox.Limits, input []byte) ([]byte, error) {
	if !p.deadline.IsZero() && time.Now().After(p.deadline) {
		return nil, &FailedError{TimeLimit, fmt.Sprintf("it was not run, since the checks before it took %s in all", p.toolchain.Class.Checks)}
	}
	job := p.toolchain.Job(command, limits, p.mounts...)
	job.Dir, job.Stdin = runtimes.SourceDir, input
	result, err := p.box.Run(ctx, job)
	switch {
	case err != nil:
		return nil, err
	case result.Exceeded == sandbox.TimeLimit:
		return nil, &FailedError{TimeLimit, fmt.Sprintf("it had not ended after %s", limits.Time)}
	case result.Exceeded == sandbox.MemoryLimit:
		return nil, &FailedError{MemoryLimit, fmt.Sprintf("it used more than %s of memory", contract.Size(limits.Memory))}
	case result.Exceeded == sandbox.OutputLimit:
		return nil, &FailedError{OutputLimit, fmt.Sprintf("it wrote more than %s", contract.Size(limits.Output))}
	case result.Exceeded == sandbox.ProcessLimit:
		return nil, &FailedError{RuntimeError, fmt.Sprintf("it started more than %d processes and threads", limits.Processes)}
	case result.Status != 0:
		return nil, &FailedError{RuntimeError, ended(result)}
	}
	return result.Stdout, nil
}

// ended says how a run failed, in its own words too.
func ended(result sandbox.Result) string {
	const bySignal, lastSignal = 128, 31
	text := fmt.Sprintf("it exited with status %d", result.Status)
	if signal := result.Status - bySignal; 0 < signal && signal <= lastSignal {
		text += fmt.Sprintf(" (%s)", syscall.Signal(signal))
	}
	lines := []string{text}
	for line := range strings.Lines(strings.TrimSpace(string(result.Stderr))) {
		lines = append(lines, strings.TrimRight(plain.Line(strings.ReplaceAll(line, runtimes.SourceDir+"/", "")), " "))
	}
	return strings.Join(lines, "\n")
}
