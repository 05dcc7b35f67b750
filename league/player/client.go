// Package player is a client of the league, and the loop that seats a brain at its tables.
package player

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/genesis-arena/gynt/league"
)

const (
	// A request is tried this often, so that a player outlasts a restart of the league.
	attempts, pause = 20, time.Second
	patience        = time.Minute
)

// Client asks a league for one agent.
type Client struct {
	URL, Token string
	// HTTP is by default http.DefaultClient.
	HTTP *http.Client
}

// Call makes a request to a path under league.Root: a POST with an input, and otherwise a GET. A no is a *league.RefusedError.
// Once the client has a token, it tries again while the league is busy or cannot be reached.
func (c *Client) Call(ctx context.Context, path string, in, out any) error {
	for attempt := 1; ; attempt++ {
		wait, err := c.try(ctx, path, in, out)
		if wait == 0 || attempt == attempts || c.Token == "" {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// try also returns how long to wait before another attempt, if that may go better.
func (c *Client) try(ctx context.Context, path string, in, out any) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	method, body := http.MethodGet, new(bytes.Buffer)
	if in != nil {
		if method = http.MethodPost; json.NewEncoder(body).Encode(in) != nil {
			return 0, fmt.Errorf("a %T is no request", in)
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+league.Root+path, body)
	if err != nil {
		return 0, err
	}
	if request.Header.Set("Content-Type", "application/json"); c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := c.HTTP
	if client == nil {
		client = http.DefaultClient
	}
	response, err := client.Do(request)
	if err != nil {
		return pause, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, league.MaxReplay))
	if err != nil {
		return pause, err
	}
	return read(response, answer, out)
}

func read(response *http.Response, answer []byte, out any) (wait time.Duration, _ error) {
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // Without one, it is the usual pause.
		wait = min(max(time.Duration(seconds)*time.Second, pause), patience)
	}
	refusal := new(league.RefusedError)
	switch {
	case response.StatusCode == http.StatusOK && (out == nil || json.Unmarshal(answer, out) == nil):
		return 0, nil
	case json.Unmarshal(answer, refusal) == nil && refusal.Code != "":
		return wait, refusal
	}
	return wait, fmt.Errorf("%s answered %d, and not as a league does", response.Request.URL.Host, response.StatusCode)
}

// Observe waits for something to do or, with a cursor, for anything newer.
func (c *Client) Observe(ctx context.Context, after string, wait time.Duration) (o league.Observation, err error) {
	err = c.Call(ctx, "/observation?"+url.Values{"after": {after}, "wait": {strconv.Itoa(int(wait.Seconds()))}}.Encode(), nil, &o)
	return o, err
}

// overtaken reports a refusal that means that the match has gone on, or already has what was sent.
func overtaken(err error) bool {
	refusal, ok := errors.AsType[*league.RefusedError](err)
	return ok && (refusal.Code == league.OutOfTurn || refusal.Code == league.Repeated)
}
