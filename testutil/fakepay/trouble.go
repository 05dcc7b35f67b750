// Package fakepay stands in for the payment providers on loopback: an x402 facilitator with its network, and Stripe. Both keep their own books.
package fakepay

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// Fault is what goes wrong with one request.
type Fault int

// The faults. A request that times out is never answered.
const (
	None Fault = iota
	TimesOut
	// TimesOutAfterItsEffect moves the money, and says nothing.
	TimesOutAfterItsEffect
	Fails
)

// Trouble makes a provider unreliable.
type Trouble struct {
	choose atomic.Pointer[func(path string) Fault]
}

// Inject has a function choose each request's fault. It is called concurrently. Nil ends the trouble.
func (t *Trouble) Inject(choose func(path string) Fault) { t.choose.Store(&choose) }

func (t *Trouble) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	fault := None
	if choose := t.choose.Load(); choose != nil && *choose != nil {
		fault = (*choose)(r.URL.Path)
	}
	switch fault {
	case None:
		next.ServeHTTP(w, r)
		return
	case Fails:
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		return
	case TimesOutAfterItsEffect:
		next.ServeHTTP(httptest.NewRecorder(), r)
	case TimesOut:
	}
	_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a caller that hangs up.
	<-r.Context().Done()
}

type object = map[string]any
