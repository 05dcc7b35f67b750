package x402

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/rail/pay"
)

// The Keccak-256 of the token's two events.
const (
	authorizationUsed = "0x98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5" // AuthorizationUsed(address,bytes32)
	transfer          = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef" // Transfer(address,address,uint256)
)

// span is how many blocks are searched. At two seconds a block it outlasts the longest authorisation, and public nodes allow it.
const span = 999

// quantity is a number in JSON-RPC.
type quantity uint64

func (q *quantity) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(string(text), 0, 64)
	*q = quantity(number)
	return err
}

func (q quantity) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "0x%x", uint64(q)), nil }

type block struct{ Number, Timestamp quantity }

type event struct {
	Address, Data string
	Topics        []string
	Transaction   string   `json:"transactionHash"`
	Index         quantity `json:"logIndex"`
}

func (x *Provider) rpc(ctx context.Context, result any, method string, params ...any) error {
	var answer struct {
		Result json.RawMessage
		Error  struct{ Message string }
	}
	_, err := x.exchange(ctx, x.config.RPC, "", map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": append([]any{}, params...)}, &answer)
	if err == nil && (string(answer.Result) == "null" || json.Unmarshal(answer.Result, result) != nil) {
		err = fmt.Errorf("the RPC node has no answer to %s: %.200q", method, answer.Error.Message)
	}
	return err
}

func (x *Provider) block(ctx context.Context, which any) (b block, err error) {
	err = x.rpc(ctx, &b, "eth_getBlockByNumber", which, false)
	return b, err
}

// word returns an address as an event's topic has it.
func word(address string) string {
	return "0x" + strings.Repeat("0", 24) + strings.ToLower(address[2:])
}

// Look implements pay.Provider. A payment is void only once the network's own clock has passed its expiry.
func (x *Provider) Look(ctx context.Context, p *pay.Payment) (pay.Status, error) {
	s := pay.Update[state](p, nil)
	a := s.Signed.Payload.Authorization
	last, err := x.block(ctx, "latest")
	if err == nil && uint64(last.Number) > s.Block+span {
		last, err = x.block(ctx, quantity(s.Block+span))
	}
	var uses []event
	if err == nil {
		err = x.rpc(ctx, &uses, "eth_getLogs", map[string]any{
			"address":   x.usdc.asset,
			"fromBlock": quantity(s.Block),
			"toBlock":   last.Number,
			"topics":    []string{authorizationUsed, word(a.From), strings.ToLower(a.Nonce)},
		})
	}
	switch {
	case err != nil:
		return pay.Status{}, err
	case len(uses) == 0 && int64(last.Timestamp) < a.expires().Unix():
		return x.status(s, pay.Authorised, 0), nil
	case len(uses) == 0:
		return x.status(s, pay.Void, 0), nil
	}
	if paid, err := x.paidUs(ctx, uses[0], a, p.Amount); err != nil || !paid {
		return x.status(s, pay.Void, 0), err
	}
	return x.status(pay.Update(p, func(s *state) { s.Transaction = uses[0].Transaction }), pay.Captured, p.Amount), nil
}

// paidUs reports whether the use of a nonce was for this payment: a payer can spend it on another. The token logs the transfer right after the use.
func (x *Provider) paidUs(ctx context.Context, use event, a authorization, amount money.USD) (bool, error) {
	var receipt struct{ Logs []event }
	err := x.rpc(ctx, &receipt, "eth_getTransactionReceipt", use.Transaction)
	return slices.ContainsFunc(receipt.Logs, func(e event) bool {
		return e.Index == use.Index+1 && strings.EqualFold(e.Address, x.usdc.asset) && strings.EqualFold(e.Data, fmt.Sprintf("0x%064x", int64(amount))) &&
			slices.EqualFunc(e.Topics, []string{transfer, word(a.From), word(a.To)}, strings.EqualFold)
	}), err
}
