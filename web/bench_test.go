package web_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/genesis-arena/gynt/testutil"
)

// BenchmarkFeedReaders plays the exhibition at full speed with its site open, with no reader and with 1,000, who share its cores.
func BenchmarkFeedReaders(b *testing.B) {
	play := func(readers int) time.Duration {
		s := newStage(b)
		var group sync.WaitGroup
		ended := make(chan struct{}, readers)
		for range readers {
			events := s.subscribe(b.Context(), "")
			group.Go(func() {
				for events.Scan() {
					if bytes.Contains(events.Bytes(), []byte(`"final":true`)) {
						ended <- struct{}{}
						return
					}
				}
			})
		}
		began := time.Now()
		s.play(s.Folder.Terms.Clock.End())
		group.Wait()
		took := time.Since(began)
		require.Len(b, ended, readers)
		s.stop()
		return took
	}
	var alone, watched time.Duration
	for b.Loop() {
		alone, watched = alone+play(0), watched+play(1000)
	}
	b.ReportMetric(alone.Seconds()/float64(b.N), "s-alone")
	b.ReportMetric(float64(watched)/float64(alone), "watched/alone")
}

// BenchmarkPages times pages of two finished seasons, of which one has about ten times the receipts.
func BenchmarkPages(b *testing.B) {
	season := func(visits uint32) (http.Handler, float64) {
		s := newStage(b, days(7), func(terms *testutil.Terms) {
			terms.Market.VisitsPerHour, terms.Market.Payers, terms.Start.Capacity = visits, 10*visits, 100
		})
		s.play(s.Folder.Terms.Clock.End())
		return s.Handler(), data[struct{ Total float64 }](s, "/receipts").Total
	}
	small, few := season(6)
	large, many := season(66)
	for _, path := range []string{"/", "/receipts", "/houses/monolith", "/houses/monolith/agents/1", "/houses/monolith/receipts/9", "/feed"} {
		b.Run(path, func(b *testing.B) {
			took := func(site http.Handler) time.Duration {
				w, began := httptest.NewRecorder(), time.Now()
				site.ServeHTTP(w, httptest.NewRequestWithContext(b.Context(), http.MethodGet, path, nil))
				require.Equal(b, http.StatusOK, w.Code)
				return time.Since(began)
			}
			var before, after time.Duration
			for b.Loop() {
				before, after = before+took(small), after+took(large)
			}
			b.ReportMetric(many/few, "receipts-ratio")
			b.ReportMetric(float64(after)/float64(before), "time-ratio")
			b.ReportMetric(after.Seconds()*1000/float64(b.N), "ms/page")
		})
	}
}
