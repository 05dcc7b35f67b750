// Package stripe takes cards by Stripe Checkout. A card is only authorised there, and is charged once the job is done.
package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/rail/pay"
)

const (
	least, most = 50 * money.Cent, money.Max - money.Cent
	// checkoutLasts is just above the least that Stripe allows.
	checkoutLasts = 35 * time.Minute
	// keyField marks the rail's own refunds.
	keyField = "arena_refund"
)

// Config is the operator's settings.
type Config struct {
	API           string `yaml:"api" default:"https://api.stripe.com"`
	Key           string `yaml:"-"`
	WebhookSecret string `yaml:"-"`
}

// Provider implements pay.Provider.
type Provider struct {
	config Config
	client *http.Client
}

// state is what is kept of a payment.
type state struct {
	Session string `json:"session"`
	Intent  string `json:"intent,omitempty"`
}

// New returns the provider of some settings. It asks nobody.
func New(config Config, client *http.Client) *Provider { return &Provider{config, client} }

// Live reports whether the key moves real money.
func (s *Provider) Live() bool { return strings.Contains(s.config.Key, "_live_") }

// Accepts implements pay.Provider.
func (*Provider) Accepts(amount money.USD) bool {
	return least <= amount && amount <= most && amount == amount.Cents()
}

// Open implements pay.Provider.
func (*Provider) Open(_ http.Header, key string) (pay.Payment, error) {
	return pay.Payment{ID: key}, nil
}

// Challenge implements pay.Provider.
func (*Provider) Challenge(http.Header, pay.Payment) string {
	return "for a card, add ?pay=stripe and follow checkout_url"
}

// Acknowledge implements pay.Provider.
func (*Provider) Acknowledge(http.Header, pay.Payment) {}

// Authorise implements pay.Provider. A session whose answer was lost is harmless, since nobody has its address.
func (s *Provider) Authorise(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	const item = "line_items[0][price_data]"
	var made session
	err := s.call(ctx, http.MethodPost, "checkout/sessions", url.Values{
		"mode": {"payment"}, "payment_method_types[0]": {"card"}, "adaptive_pricing[enabled]": {"false"},
		"line_items[0][quantity]": {"1"}, item + "[currency]": {"usd"}, item + "[unit_amount]": {inCents(p.Amount)},
		item + "[product_data][name]": {p.Title}, item + "[product_data][description]": {p.Terms},
		"payment_intent_data[capture_method]": {"manual"}, "payment_intent_data[metadata][arena_order]": {p.ID}, "client_reference_id": {p.ID},
		"success_url": {p.URL}, "cancel_url": {p.URL}, "expires_at": {strconv.FormatInt(time.Now().Add(checkoutLasts).Unix(), 10)},
	}, "", &made)
	pay.Update(p, func(kept *state) { kept.Session = made.ID })
	return pay.Status{Stage: pay.Waiting, Checkout: made.URL}, err
}

// Look implements pay.Provider.
func (s *Provider) Look(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	kept := pay.Update[state](p, nil)
	if kept.Intent == "" {
		var checkout session
		switch err := s.get(ctx, "checkout/sessions/"+url.PathEscape(kept.Session), nil, &checkout); {
		case err != nil:
			return pay.Status{}, err
		case checkout.Status == "expired":
			return pay.Status{Stage: pay.Void}, nil
		case checkout.Status != "complete" || checkout.Intent == "":
			return pay.Status{Stage: pay.Waiting}, nil
		}
		kept = pay.Update(p, func(kept *state) { kept.Intent = checkout.Intent })
	}

	var in intent
	if err := s.get(ctx, "payment_intents/"+url.PathEscape(kept.Intent), url.Values{"expand[]": {"latest_charge.balance_transaction"}}, &in); err != nil {
		return pay.Status{}, err
	}
	status := pay.Status{Identity: in.Charge.Details.Card.Fingerprint, Reference: kept.Intent, Reversible: true}
	switch in.Status {
	case "requires_capture":
		status.Stage = pay.Authorised
	case "canceled", "requires_payment_method":
		status.Stage = pay.Void
	case "succeeded":
		status.Stage, status.Amount, status.Fee = pay.Captured, cents(in.Received), in.Charge.Balance.fee()
		return s.withReturns(ctx, status, in.Charge.Disputed)
	}
	return status, nil
}

func (s *Provider) withReturns(ctx context.Context, status pay.Status, disputed bool) (pay.Status, error) {
	refunds, err := s.reversals(ctx, "refunds", status.Reference)
	for _, r := range refunds {
		failed := r.Status == "failed" || r.Status == "canceled"
		status.Returns = append(status.Returns, pay.Return{
			Reference: r.ID, Key: r.Metadata[keyField], Amount: cents(r.Amount), Failed: failed, Pending: !failed && r.Status != "succeeded",
		})
	}
	if err != nil || !disputed {
		return status, err
	}
	disputes, err := s.reversals(ctx, "disputes", status.Reference)
	for _, d := range disputes {
		for _, m := range d.Movements {
			status.Fee += m.fee()
		}
		// A bank's inquiry takes no money, and one that was prevented has a refund of its own.
		if !strings.HasPrefix(d.Status, "warning_") && d.Status != "prevented" {
			status.Returns = append(status.Returns, pay.Return{Reference: d.ID, Amount: cents(d.Amount), Chargeback: true, Failed: d.Status == "won"})
		}
	}
	return status, err
}

// Capture implements pay.Provider.
func (s *Provider) Capture(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	return s.conclude(ctx, p, "capture")
}

// Release implements pay.Provider.
func (s *Provider) Release(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	if pay.Update[state](p, nil).Intent == "" {
		return s.Look(ctx, p) // The checkout has expired.
	}
	return s.conclude(ctx, p, "cancel")
}

// conclude needs no idempotency key, which would replay a failure: a payment intent leaves requires_capture only once.
func (s *Provider) conclude(ctx context.Context, p *pay.Payment, how string) (pay.Status, error) {
	failure := s.call(ctx, http.MethodPost, "payment_intents/"+url.PathEscape(pay.Update[state](p, nil).Intent)+"/"+how, nil, "", new(struct{}))
	status, err := s.Look(ctx, p)
	if err == nil && status.Stage != pay.Captured && status.Stage != pay.Void {
		err = failure
	}
	return status, err
}

// Refund implements pay.Provider. The key covers a request that is still in flight. Stripe may forget it after a day, so the rail looks first.
func (s *Provider) Refund(ctx context.Context, p *pay.Payment, key string, amount money.USD) error {
	intent := pay.Update[state](p, nil).Intent
	if amount != amount.Cents() {
		return &pay.ManualError{How: fmt.Sprintf("return %s of %s some other way: Stripe refunds only whole cents", amount, intent)}
	}
	form := url.Values{"payment_intent": {intent}, "amount": {inCents(amount)}, "metadata[" + keyField + "]": {key}}
	err := s.call(ctx, http.MethodPost, "refunds", form, key, new(struct{}))
	if refusal, ok := errors.AsType[*apiError](err); ok && (refusal.status == http.StatusBadRequest || refusal.status == http.StatusPaymentRequired) {
		return &pay.ManualError{How: fmt.Sprintf("return %s of %s some other way: %v", amount, intent, refusal)}
	}
	return err
}

// Check implements pay.Provider.
func (s *Provider) Check(ctx context.Context) (bool, error) {
	var balance struct{ Livemode bool }
	err := s.get(ctx, "balance", nil, &balance)
	return balance.Livemode, err
}
