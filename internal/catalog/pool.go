package catalog

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/metrics"
	"time"
)

// A small input can ask for any amount of work, as a schema that refers to itself does, and no library here can be interrupted.
// So a stranger's job is done in a process that can be ended.
const (
	maxTime    = 5 * time.Second
	maxMemory  = 256 << 20
	workerName = "gynt-catalog"
)

// Outcome is a job's result, or else what is wrong with its input.
type Outcome struct{ Result, Refusal string }

// Direct does jobs in this process, for inputs that are the program's own.
type Direct struct{}

// Do returns an error only for a service that does not exist.
func (Direct) Do(_ context.Context, name string, input []byte) (Outcome, error) {
	service, err := Find(name)
	if err != nil {
		return Outcome{}, err
	}
	result, refusal := service.Run(input)
	if refusal != nil {
		return Outcome{Refusal: refusal.Error()}, nil //nolint:nilerr // It is the job's outcome.
	}
	return Outcome{Result: result}, nil
}

type task struct {
	Service string
	Input   []byte
}

// This runs before main, so that no program, and no test, has to remember to ask.
func init() {
	if filepath.Base(os.Args[0]) != workerName {
		return
	}
	go watchMemory()
	for tasks, outcomes := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout); ; {
		var t task
		if tasks.Decode(&t) != nil {
			os.Exit(0)
		}
		// The limit is kept here, so that it holds if the parent is killed.
		limit := time.AfterFunc(maxTime, func() { os.Exit(overLimit) })
		outcome, err := Direct{}.Do(context.Background(), t.Service, t.Input)
		if limit.Stop(); err != nil || outcomes.Encode(outcome) != nil {
			os.Exit(1)
		}
	}
}

// overLimit is a worker's exit status past a limit. It is also Go's own for a panic or an overflowing stack.
const overLimit = 2

func watchMemory() {
	const every = 10 * time.Millisecond
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for range time.Tick(every) {
		if metrics.Read(heap); heap[0].Value.Uint64()+heap[1].Value.Uint64() > maxMemory {
			os.Exit(overLimit)
		}
	}
}

// Pool does jobs in a few processes of their own, each within limits of time and memory. It is safe for concurrent use.
type Pool struct{ idle chan *worker }

type worker struct {
	*exec.Cmd
	input    io.Closer
	tasks    *gob.Encoder
	outcomes *gob.Decoder
}

// NewPool returns a pool that starts its processes as it needs them.
func NewPool(size int) *Pool {
	p := &Pool{make(chan *worker, size)}
	for range size {
		p.idle <- nil
	}
	return p
}

func startWorker() (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// It gets no environment, which holds the providers' secrets.
	cmd := &exec.Cmd{Path: self, Args: []string{workerName}, Env: []string{}}
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	return &worker{cmd, input, gob.NewEncoder(input), gob.NewDecoder(output)}, cmd.Start()
}

// Do waits for a free process, in turn. A job that passes a limit is refused like any bad input.
func (p *Pool) Do(ctx context.Context, service string, input []byte) (outcome Outcome, err error) {
	var w *worker
	select {
	case <-ctx.Done():
		return outcome, context.Cause(ctx)
	case w = <-p.idle:
	}
	defer func() { p.idle <- w }()
	if w == nil {
		if w, err = startWorker(); err != nil {
			w = nil
			return outcome, err
		}
	}
	if w.tasks.Encode(task{service, input}) == nil && w.outcomes.Decode(&outcome) == nil {
		return outcome, nil
	}
	ended := w
	if w, err = nil, ended.stop(); ended.ProcessState.ExitCode() == overLimit {
		return Outcome{Refusal: fmt.Sprintf("the job needs more than its limit of %s or %d MiB", maxTime, maxMemory>>20)}, nil
	}
	return Outcome{}, errors.Join(errors.New("the catalog's process ended"), err)
}

func (w *worker) stop() error { return errors.Join(w.input.Close(), w.Wait()) }

// Close waits for the jobs in hand, and ends the processes. A job that comes later waits until it is cancelled.
func (p *Pool) Close() {
	for range cap(p.idle) {
		if w := <-p.idle; w != nil {
			_ = w.stop() // It has nothing left to do.
		}
	}
}
