// Package x402 takes USDC by version 2 of the x402 protocol, in its exact scheme, through a facilitator.
//
// A facilitator cannot be asked what became of a payment. So whenever it does not report a success, the token's own chain decides.
package x402

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/rail/pay"
)

const (
	// window is how long a customer's signature is asked to last. One must last from shortest to longest.
	window, shortest, longest = 5 * time.Minute, 30 * time.Second, 30 * time.Minute
)

// Config is the operator's settings.
type Config struct {
	Facilitator string `yaml:"facilitator"`
	// RPC is a JSON-RPC node of the network.
	RPC     string          `yaml:"rpc"`
	Network commitment.Word `yaml:"network"`
	PayTo   string          `yaml:"pay_to"`
	// Token is sent to the facilitator as a bearer token, if there is one.
	Token string `yaml:"-"`
}

// usdc is the token on one network. It has six decimals, so its unit is a micro-dollar.
type usdc struct {
	id, asset, name string
	live            bool
}

func networks() map[commitment.Word]usdc {
	return map[commitment.Word]usdc{
		"base":         {"eip155:8453", "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "USD Coin", true},
		"base-sepolia": {"eip155:84532", "0x036CbD53842c5426634e7929541eC2318f3dCF7e", "USDC", false},
	}
}

// Provider implements pay.Provider.
type Provider struct {
	config Config
	usdc   usdc
	client *http.Client
}

// state is what is kept of a payment.
type state struct {
	Signed payload `json:"signed"`
	// Block is the network's latest before the authorisation was verified as unused.
	Block       uint64 `json:"block"`
	Transaction string `json:"transaction,omitempty"`
}

// New returns the provider of some settings. It asks nobody.
func New(config Config, client *http.Client) (*Provider, error) {
	token, known := networks()[config.Network]
	switch {
	case !known:
		return nil, fmt.Errorf("network: %q is not base or base-sepolia", config.Network)
	case !addressPattern.MatchString(config.PayTo) || strings.Trim(config.PayTo, "0x") == "":
		return nil, errors.New("pay_to: expected your wallet's address, which is 0x and 40 hex digits")
	}
	return &Provider{config, token, client}, nil
}

// Live reports whether the network's money is real.
func (x *Provider) Live() bool { return x.usdc.live }

// Accepts implements pay.Provider.
func (*Provider) Accepts(money.USD) bool { return true }

func (x *Provider) terms(amount money.USD) requirements {
	return requirements{
		scheme, x.usdc.id, strconv.FormatInt(int64(amount), 10), x.usdc.asset, x.config.PayTo, int(window.Seconds()),
		map[string]string{"name": x.usdc.name, "version": "2"},
	}
}

// Open implements pay.Provider. A payment's identity is its payer and its nonce, in any letter case.
func (x *Provider) Open(request http.Header, _ string) (pay.Payment, error) {
	if request.Get(SignatureHeader) == "" {
		return pay.Payment{}, pay.ErrNoPayment
	}
	signed, err := decode(request.Get(SignatureHeader))
	a, accepted := signed.Payload.Authorization, signed.Accepted
	if err == nil && (accepted.Scheme != scheme || accepted.Network != x.usdc.id || accepted.Amount != a.Value ||
		!strings.EqualFold(accepted.Asset, x.usdc.asset) || !strings.EqualFold(a.To, x.config.PayTo)) {
		err = errors.New("it answers other terms than this shop's")
	}
	if err != nil {
		return pay.Payment{}, &pay.RefusedError{Reason: "PAYMENT-SIGNATURE: " + err.Error(), Malformed: true}
	}
	amount, _ := strconv.ParseInt(a.Value, 10, 64)
	p := pay.Payment{ID: strings.ToLower(a.From + ":" + a.Nonce), Proof: strings.ToLower(signed.Payload.Signature), Amount: money.USD(amount)}
	// The facilitator is given our own terms, and never the customer's copy of them.
	signed.Accepted = x.terms(p.Amount)
	pay.Update(&p, func(s *state) { s.Signed = signed })
	return p, nil
}

// Challenge implements pay.Provider.
func (x *Provider) Challenge(reply http.Header, p pay.Payment) string {
	reply.Set(requiredHeader, encode(map[string]any{
		"x402Version": version, "accepts": []requirements{x.terms(p.Amount)},
		"resource": map[string]string{"url": p.URL, "description": p.Title + " " + p.Terms, "mimeType": "application/json"},
	}))
	return "for USDC, answer the PAYMENT-REQUIRED header with an x402 client"
}

// Acknowledge implements pay.Provider.
func (x *Provider) Acknowledge(reply http.Header, p pay.Payment) {
	s := pay.Update[state](&p, nil)
	reply.Set(responseHeader, encode(verdict{Success: true, Payer: s.Signed.Payload.Authorization.From, Transaction: s.Transaction, Network: x.usdc.id}))
}

// Authorise implements pay.Provider.
func (x *Provider) Authorise(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	signed := pay.Update[state](p, nil).Signed
	if left := time.Until(signed.Payload.Authorization.expires()); left < shortest || left > longest {
		return pay.Status{}, &pay.RefusedError{Reason: fmt.Sprintf("the authorisation must be valid for between %s and %s more", shortest, longest)}
	}
	head, err := x.block(ctx, "latest")
	if err != nil {
		return pay.Status{}, err
	}
	switch v, err := x.ask(ctx, "/verify", signed); {
	case err != nil:
		return pay.Status{}, err
	case v.IsValid == nil:
		return pay.Status{}, errors.New("the facilitator gave no verdict")
	case !*v.IsValid:
		return pay.Status{}, &pay.RefusedError{Reason: "the facilitator refuses the payment: " + plain.Clip(v.InvalidReason, commitment.MaxName*2)}
	}
	return x.status(pay.Update(p, func(s *state) { s.Block = uint64(head.Number) }), pay.Authorised, p.Amount), nil
}

func (x *Provider) status(s state, stage pay.Stage, amount money.USD) pay.Status {
	status := pay.Status{Stage: stage, Identity: strings.ToLower(s.Signed.Payload.Authorization.From), Reference: s.Transaction}
	if stage == pay.Captured {
		status.Amount = amount
	}
	return status
}

// Capture implements pay.Provider. To settle twice is harmless, since the token takes each nonce once.
func (x *Provider) Capture(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	v, err := x.ask(ctx, "/settle", pay.Update[state](p, nil).Signed)
	if err == nil && v.Success {
		return x.status(pay.Update(p, func(s *state) { s.Transaction = v.Transaction }), pay.Captured, p.Amount), nil
	}
	status, lookErr := x.Look(ctx, p)
	if lookErr == nil && status.Stage != pay.Authorised {
		return status, nil
	}
	return status, cmp.Or(lookErr, err, fmt.Errorf("the facilitator has not settled it: %.100q", v.ErrorReason))
}

// Release implements pay.Provider. An authorisation that was sent to be settled may still be, until it expires.
func (x *Provider) Release(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	if !p.Tried {
		return x.status(pay.Update[state](p, nil), pay.Void, 0), nil
	}
	return x.Look(ctx, p)
}

// Refund implements pay.Provider. The exact scheme has none, and the rail holds no wallet's key.
func (x *Provider) Refund(_ context.Context, p *pay.Payment, _ string, amount money.USD) error {
	payer := pay.Update[state](p, nil).Signed.Payload.Authorization.From
	return &pay.ManualError{How: fmt.Sprintf("send %s in USDC on %s to %s", amount, x.config.Network, payer)}
}

// Check implements pay.Provider.
func (x *Provider) Check(ctx context.Context) (bool, error) {
	type kind struct {
		Version int    `json:"x402Version"`
		Scheme  string `json:"scheme"`
		Network string `json:"network"`
	}
	var supported struct{ Kinds []kind }
	if err := x.facilitator(ctx, "/supported", nil, &supported); err != nil {
		return false, err
	}
	if !slices.Contains(supported.Kinds, kind{version, scheme, x.usdc.id}) {
		return false, fmt.Errorf("the facilitator does not settle the exact scheme of version 2 on %s", x.config.Network)
	}
	var chain quantity
	err := x.rpc(ctx, &chain, "eth_chainId")
	if err == nil && fmt.Sprint("eip155:", uint64(chain)) != x.usdc.id {
		err = fmt.Errorf("the RPC node serves chain %d, and not %s", chain, x.config.Network)
	}
	return x.usdc.live, err
}

func (x *Provider) ask(ctx context.Context, path string, signed payload) (v verdict, err error) {
	err = x.facilitator(ctx, path, map[string]any{"x402Version": version, "paymentPayload": signed, "paymentRequirements": signed.Accepted}, &v)
	return v, err
}

// facilitator reads the answer whatever its status, since some give their refusals as errors.
func (x *Provider) facilitator(ctx context.Context, path string, question, answer any) error {
	status, err := x.exchange(ctx, strings.TrimRight(x.config.Facilitator, "/")+path, x.config.Token, question, answer)
	if err == nil && status != http.StatusOK && status != http.StatusBadRequest && status != http.StatusPaymentRequired {
		err = fmt.Errorf("the facilitator answered %d", status)
	}
	return err
}

func (x *Provider) exchange(ctx context.Context, address, token string, question, answer any) (int, error) {
	method, body := http.MethodGet, []byte(nil)
	if question != nil {
		method = http.MethodPost
		body, _ = json.Marshal(question) // This package's types hold nothing that JSON cannot encode.
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	if request.Header.Set("Content-Type", "application/json"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	status, data, err := pay.Exchange(x.client, request)
	if err == nil && json.Unmarshal(data, answer) != nil {
		err = fmt.Errorf("%s answered %d, and not with the JSON that was expected", request.URL.Host, status)
	}
	return status, err
}
