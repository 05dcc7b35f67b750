package arena

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"net/http"
	"os"
	"sync"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/judge"
	"github.com/genesis-arena/gynt/judge/contract"
	"github.com/genesis-arena/gynt/judge/packages"
	"github.com/genesis-arena/gynt/judge/policy"
	"github.com/genesis-arena/gynt/judge/sandbox"
	"github.com/genesis-arena/gynt/judge/service"
	agenttypes "github.com/genesis-arena/gynt/x/agents/types"
)

// Workshop keeps what a season's agents build, has it judged, and runs it for their
// customers. It implements runner.Workshop and rail.Workshop, and is safe for concurrent use.
type Workshop struct {
	// Problem is why there is no sandbox and what to install, or what is wrong with packages.yaml.
	// The season then goes on without the agents' own services.
	Problem error

	writing   sync.Mutex
	documents documents
	options   judge.Options

	mu       sync.Mutex
	judges   map[string]*judge.Judge // by the address of the judge's role; the one with no key only runs code
	programs map[string]*product     // by submission
}

// product is a service for customers. Its Program is nil until it is built, which holds up no other service.
type product struct {
	*judge.Program

	building sync.Mutex
	hosts    []commitment.Word
}

// OpenWorkshop finds a sandbox for the folder's season. The caller closes it.
func (f *Folder) OpenWorkshop(ctx context.Context) *Workshop {
	w := &Workshop{
		documents: documents(f.file(documentsDir)), options: judge.Options{Policy: policy.Of(f.Terms), Private: []string{f.Path}},
		judges: map[string]*judge.Judge{}, programs: map[string]*product{},
	}
	if w.options.Sandbox, w.Problem = sandbox.Open(ctx, sandbox.Options{Backend: os.Getenv(sandbox.BackendVariable)}); w.Problem != nil {
		w.options.Sandbox = nil
	}
	// A season's agents get packages only if its operator has said from where.
	if _, err := os.Stat(f.file(packages.ConfigFile)); err == nil {
		config, err := packages.ReadConfig(f.Path)
		w.options.Packages, w.Problem = packages.NewStore(f.file(packagesDir), config), cmp.Or(w.Problem, err)
	}
	w.judges[""] = judge.New(w.options)
	if w.Problem == nil {
		// A container engine may be there, and lack the image.
		_, w.Problem = w.judges[""].Toolchain(ctx, "starlark")
	}
	return w
}

// Close removes what was built for customers.
func (w *Workshop) Close() (err error) {
	for _, program := range w.programs {
		if program.Program != nil {
			err = errors.Join(err, program.Close())
		}
	}
	return err
}

// Ready implements runner.Workshop.
func (w *Workshop) Ready() bool { return w.Problem == nil }

// Accept implements runner.Workshop. The name and the price are the manifest's.
func (w *Workshop) Accept(d agenttypes.Decision, code map[string]string, terms string) (_ agenttypes.Decision, err error) {
	s, serviceErr := service.FromTexts(code)
	c, contractErr := contract.FromFiles([]byte(terms), nil)
	if cause := cmp.Or(serviceErr, contractErr); cause != nil {
		d.Reason = plain.Clip(cause.Error(), agenttypes.MaxReason)
		return d, nil
	}
	d.Service, d.Price = string(s.Name), s.Price
	if d.Submission, err = w.Publish(s.Canonical()); err == nil {
		d.Contract, err = w.Publish(c.Canonical())
	}
	return d, err
}

// Publish implements runner.Workshop.
func (w *Workshop) Publish(document []byte) (string, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.documents.put(document)
}

// judgeOf returns the judge that signs its records with a key that follows from its role's.
func (w *Workshop) judgeOf(key client.Key) *judge.Judge {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.judges[key.Address()] == nil {
		options, seed := w.options, sha256.Sum256(append([]byte("gynt-judge/1\x00"), key.Private().Bytes()...))
		options.Key = ed25519.NewKeyFromSeed(seed[:])
		w.judges[key.Address()] = judge.New(options)
	}
	return w.judges[key.Address()]
}

// Call implements desk.Workshop. Each call has a new sandbox, with a way out only if the service declared hosts.
func (w *Workshop) Call(ctx context.Context, submission string, input []byte, socket func(hosts []commitment.Word) http.Handler) ([]byte, error) {
	program, err := w.program(ctx, submission)
	if err != nil {
		return nil, err
	}
	if len(program.hosts) == 0 {
		return program.Call(ctx, input)
	}
	return program.CallThrough(ctx, input, socket(program.hosts))
}

func (w *Workshop) program(ctx context.Context, submission string) (*product, error) {
	w.mu.Lock()
	p, builder := cmp.Or(w.programs[submission], new(product)), w.judges[""]
	w.programs[submission] = p
	w.mu.Unlock()

	p.building.Lock()
	defer p.building.Unlock()
	if p.Program != nil {
		return p, nil
	}
	s, err := read(w.documents, submission, service.FromCanonical)
	if err != nil {
		return nil, err
	}
	program, err := builder.Prepare(ctx, s)
	if err == nil {
		p.Program, p.hosts = program, s.Hosts
	}
	return p, err
}
