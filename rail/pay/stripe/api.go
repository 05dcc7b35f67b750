package stripe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/rail/pay"
)

// stripe-go is one very large package that would lengthen every cold build, for the nine requests here. The tests hold them to stripe-mock.

// apiVersion pins the shape of Stripe's answers, whatever the account's own version.
const apiVersion = "2026-08-26.dahlia"

// apiError is Stripe's no.
type apiError struct {
	status        int
	Code, Message string
}

func (e *apiError) Error() string {
	return fmt.Sprintf("Stripe answered %d: %s", e.status, cmp.Or(e.Message, e.Code))
}

// call sends a request. With a key, Stripe gives a repeat the first one's result, even a failure.
func (s *Provider) call(ctx context.Context, method, path string, form url.Values, key string, answer any) error {
	address, body := strings.TrimRight(s.config.API, "/")+"/v1/"+path, form.Encode()
	if method == http.MethodGet {
		address, body = address+"?"+body, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + s.config.Key}, "Stripe-Version": {apiVersion}, "Content-Type": {"application/x-www-form-urlencoded"},
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	status, data, err := pay.Exchange(s.client, request)
	switch {
	case err != nil:
		return err
	case status == http.StatusOK:
		return json.Unmarshal(data, answer)
	case status == http.StatusUnauthorized:
		return &apiError{status: status, Message: "the secret key is wrong"} // Its own words would quote part of it.
	}
	failure := struct{ Error apiError }{apiError{status: status}}
	_ = json.Unmarshal(data, &failure) // A proxy's page has no message.
	return &failure.Error
}

func (s *Provider) get(ctx context.Context, path string, query url.Values, answer any) error {
	return s.call(ctx, http.MethodGet, path, query, "", answer)
}

type session struct {
	ID, Status, URL string
	Intent          string `json:"payment_intent"`
}

type intent struct {
	Status   string
	Received int64 `json:"amount_received"`
	Charge   struct {
		Disputed bool
		Details  struct{ Card struct{ Fingerprint string } } `json:"payment_method_details"`
		Balance  movement                                    `json:"balance_transaction"`
	} `json:"latest_charge"`
}

// movement is a change of the operator's balance, in the currency of its account.
type movement struct {
	Fee  int64
	Rate float64 `json:"exchange_rate"`
}

func (m movement) fee() money.USD {
	return money.USD(math.Round(float64(cents(m.Fee)) / cmp.Or(m.Rate, 1)))
}

// reversal is a refund or a dispute.
type reversal struct {
	ID, Status string
	Amount     int64
	Metadata   map[string]string
	Movements  []movement `json:"balance_transactions"`
}

func (s *Provider) reversals(ctx context.Context, kind, intent string) (all []reversal, err error) {
	query := url.Values{"payment_intent": {intent}, "limit": {"100"}}
	for {
		var page struct {
			Data []reversal
			More bool `json:"has_more"`
		}
		if err := s.get(ctx, kind, query, &page); err != nil {
			return nil, err
		}
		if all = append(all, page.Data...); !page.More || len(page.Data) == 0 {
			return all, nil
		}
		query.Set("starting_after", all[len(all)-1].ID)
	}
}

func cents(amount int64) money.USD { return money.USD(amount) * money.Cent }

func inCents(amount money.USD) string { return strconv.FormatInt(int64(amount/money.Cent), 10) }
