package arena

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/genesis-arena/gynt/app/client"
	"github.com/genesis-arena/gynt/app/node"
	"github.com/genesis-arena/gynt/internal/atomicfile"
	"github.com/genesis-arena/gynt/internal/commitment"
)

// Chains is a connection to some of a season's houses, in alphabetical order.
type Chains struct {
	Readers []*client.Reader
	// Clients is nil if the chains were opened only to be read.
	Clients []*client.Client

	urls    map[commitment.House]string
	closers []func() error
	unlock  func()
}

// Close stops whatever was started for the connection.
func (c *Chains) Close() error {
	var group errgroup.Group
	for _, closer := range c.closers {
		group.Go(closer)
	}
	err := group.Wait()
	if c.unlock != nil {
		c.unlock()
	}
	c.closers, c.unlock = nil, nil
	return err
}

// Dial connects to running nodes, one for each house, by the URLs of their CometBFT RPC.
func Dial(ctx context.Context, urls ...string) (*Chains, error) {
	chains := new(Chains)
	for _, url := range urls {
		c, err := dial(ctx, url)
		if err != nil {
			return nil, err
		}
		for _, other := range chains.Clients {
			if other.Terms().Hash() != c.Terms().Hash() {
				return nil, fmt.Errorf("%s %w than the nodes before it", url, ErrAnotherSeason)
			}
			if other.House() == c.House() {
				return nil, fmt.Errorf("%s serves %s, as a node before it does", url, c.House())
			}
		}
		chains.Clients = append(chains.Clients, c)
	}
	slices.SortFunc(chains.Clients, func(a, b *client.Client) int { return cmp.Compare(a.House(), b.House()) })
	for _, c := range chains.Clients {
		chains.Readers = append(chains.Readers, c.Reader)
	}
	return chains, nil
}

func dial(ctx context.Context, url string) (*client.Client, error) {
	remote, err := client.Remote(url)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	c, err := client.New(ctx, remote)
	if err != nil {
		return nil, fmt.Errorf("no house answers at %s: %w", url, err)
	}
	return c, nil
}

// Read connects to houses for queries, whether the season is running or not. It adds no block.
func (f *Folder) Read(ctx context.Context, houses ...commitment.House) (*Chains, error) {
	return f.attach(ctx, houses, f.openStopped)
}

// Connect connects to houses for transactions. If the season is not running, it starts their nodes.
func (f *Folder) Connect(ctx context.Context, houses ...commitment.House) (*Chains, error) {
	return f.attach(ctx, houses, f.startNode)
}

// Start runs all four nodes for this process to play on, and lets other processes find them.
func (f *Folder) Start(ctx context.Context) (*Chains, error) {
	unlock, err := f.lock(ctx, func() error {
		if _, running := f.dialRunning(ctx, commitment.Houses()); running {
			return fmt.Errorf("%s %w", f.Path, ErrRunning)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	chains, err := f.openAll(ctx, commitment.Houses(), f.startNode, unlock)
	if err != nil {
		return nil, err
	}
	chains.closers = append(chains.closers, func() error { return os.RemoveAll(f.file(endpointsFile)) })
	endpoints, err := json.Marshal(chains.urls)
	if err == nil {
		err = atomicfile.Write(f.file(endpointsFile), endpoints, atomicfile.Public)
	}
	if err != nil {
		return nil, errors.Join(err, chains.Close())
	}
	return chains, nil
}

// link is the connection to one house.
type link struct {
	reader *client.Reader
	client *client.Client
	url    string
	close  func() error
}

type opener func(context.Context, commitment.House) (link, error)

var errDialled = errors.New("the season's own process answered")

// attach goes through the process that is playing the season, or opens the homes if there is none.
func (f *Folder) attach(ctx context.Context, houses []commitment.House, open opener) (*Chains, error) {
	var remote *Chains
	unlock, err := f.lock(ctx, func() error {
		var running bool
		if remote, running = f.dialRunning(ctx, houses); running {
			return errDialled
		}
		return nil
	})
	switch {
	case errors.Is(err, errDialled):
		return remote, nil
	case err != nil:
		return nil, err
	}
	return f.openAll(ctx, houses, open, unlock)
}

func (f *Folder) dialRunning(ctx context.Context, houses []commitment.House) (_ *Chains, running bool) {
	var endpoints map[commitment.House]string
	data, err := os.ReadFile(f.file(endpointsFile))
	if err != nil || json.Unmarshal(data, &endpoints) != nil {
		return nil, false
	}
	var urls []string
	for _, house := range houses {
		urls = append(urls, endpoints[house])
	}
	chains, err := Dial(ctx, urls...)
	return chains, err == nil && chains.Readers[0].Terms().Hash() == f.Terms.Hash()
}

func (f *Folder) openAll(ctx context.Context, houses []commitment.House, open opener, unlock func()) (*Chains, error) {
	links := make([]link, len(houses))
	var group errgroup.Group
	for i, house := range houses {
		group.Go(func() (err error) {
			links[i], err = f.openOne(ctx, house, open)
			return err
		})
	}
	err := group.Wait()

	chains := &Chains{urls: map[commitment.House]string{}, unlock: unlock}
	for i, l := range links {
		chains.Readers, chains.urls[houses[i]] = append(chains.Readers, l.reader), l.url
		if l.client != nil {
			chains.Clients = append(chains.Clients, l.client)
		}
		if l.close != nil {
			chains.closers = append(chains.closers, l.close)
		}
	}
	if err != nil {
		return nil, errors.Join(err, chains.Close())
	}
	return chains, nil
}

// openOne opens a house's home or, if gyntd has it open, dials the port that the home was given.
func (f *Folder) openOne(ctx context.Context, house commitment.House, open opener) (link, error) {
	l, err := open(ctx, house)
	if errors.Is(err, node.ErrInUse) {
		url := node.RPCAddress(portOffset(house))
		c, dialErr := dial(ctx, url)
		if dialErr != nil {
			return l, fmt.Errorf("%w, and no node answers at %s: stop it, or name it with --node", err, url)
		}
		l, err = link{reader: c.Reader, client: c, url: url}, nil
	}
	if err == nil && (l.reader.House() != house || l.reader.Terms().Hash() != f.Terms.Hash()) {
		err = fmt.Errorf("the chain found for %s %w, or another house", f.Home(house), ErrAnotherSeason)
	}
	return l, err
}

func (f *Folder) openStopped(ctx context.Context, house commitment.House) (link, error) {
	stopped, err := node.Open(f.Home(house))
	if err != nil {
		return link{}, err
	}
	reader, err := client.NewReader(ctx, stopped)
	return link{reader: reader, close: stopped.Close}, err
}

func (f *Folder) startNode(ctx context.Context, house commitment.House) (link, error) {
	n, err := node.Start(ctx, f.Home(house))
	if err != nil {
		return link{}, err
	}
	return link{reader: n.Client.Reader, client: n.Client, url: n.URL, close: n.Close}, nil
}
