package fakepay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/genesis-arena/gynt/internal/httpx"
	"github.com/genesis-arena/gynt/internal/money"
)

const (
	chainID, network      = 84532, "eip155:84532"
	usdc                  = "0x036CbD53842c5426634e7929541eC2318f3dCF7e"
	blockSeconds, genesis = 2, 1_695_768_288
	// widest is how many blocks public nodes search at once.
	widest = 1000
)

// Network is USDC on Base Sepolia, with a facilitator at / and a JSON-RPC node at /rpc. The zero value is ready.
type Network struct {
	Trouble

	mu       sync.Mutex
	skipped  time.Duration
	balances map[string]money.USD
	// uses is by payer and nonce.
	uses map[string]use
}

type use struct {
	Authorization
	block       int64
	transaction string
}

func (a Authorization) id() string { return strings.ToLower(a.From + a.Nonce) }

// Fund changes a balance.
func (n *Network) Fund(address string, amount money.USD) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.balances == nil {
		n.balances, n.uses = map[string]money.USD{}, map[string]use{}
	}
	n.balances[strings.ToLower(address)] += amount
}

// Balance returns what an address holds.
func (n *Network) Balance(address string) money.USD {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.balances[strings.ToLower(address)]
}

// Skip moves the network's clock on.
func (n *Network) Skip(d time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.skipped += d
}

// Spend uses an authorisation without the facilitator, as anyone who holds one can.
func (n *Network) Spend(p Payment) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if why := n.refusal(p); why != "" {
		return errors.New(why)
	}
	n.spend(p.Payload.Authorization)
	return nil
}

func (n *Network) head() int64 { return (time.Now().Add(n.skipped).Unix() - genesis) / blockSeconds }

func number(text string) int64 {
	value, _ := strconv.ParseInt(text, 0, 64)
	return value
}

// refusal says why the token would not take a payment.
func (n *Network) refusal(p Payment) string {
	a, now := p.Payload.Authorization, genesis+n.head()*blockSeconds
	switch _, used := n.uses[a.id()]; {
	case !strings.EqualFold(a.signer(p.Payload.Signature), a.From):
		return "invalid_exact_evm_signature"
	case now <= number(a.ValidAfter) || now >= number(a.ValidBefore):
		return "invalid_exact_evm_payload_authorization_valid_before"
	case used:
		return "invalid_exact_evm_nonce_already_used"
	case n.balances[strings.ToLower(a.From)] < money.USD(number(a.Value)):
		return "invalid_exact_evm_insufficient_balance"
	}
	return ""
}

func (n *Network) spend(a Authorization) string {
	n.balances[strings.ToLower(a.From)] -= money.USD(number(a.Value))
	n.balances[strings.ToLower(a.To)] += money.USD(number(a.Value))
	n.uses[a.id()] = use{a, n.head(), topic(a.id())}
	return topic(a.id())
}

func (n *Network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.serve(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		n.mu.Lock()
		defer n.mu.Unlock()
		switch r.Method + " " + r.URL.Path {
		case "GET /supported":
			httpx.JSON(w, http.StatusOK, object{"kinds": []object{{"x402Version": 2, "scheme": "exact", "network": network}}})
		case "POST /verify", "POST /settle":
			httpx.JSON(w, http.StatusOK, n.facilitate(body, r.URL.Path == "/settle"))
		case "POST /rpc":
			httpx.JSON(w, http.StatusOK, n.rpc(body))
		default:
			http.NotFound(w, r)
		}
	}))
}

func (n *Network) facilitate(body []byte, settle bool) object {
	var asked struct {
		Version int     `json:"x402Version"`
		Payment Payment `json:"paymentPayload"`
		Terms   Terms   `json:"paymentRequirements"`
	}
	err := json.Unmarshal(body, &asked)
	a, terms, why := asked.Payment.Payload.Authorization, asked.Terms, n.refusal(asked.Payment)
	if err != nil || asked.Version != 2 || terms.Scheme != "exact" || terms.Network != network || terms.Asset != usdc ||
		!strings.EqualFold(a.To, terms.PayTo) || a.Value != terms.Amount {
		why = "invalid_payment_requirements"
	}
	switch {
	case !settle:
		return object{"isValid": why == "", "invalidReason": why, "payer": a.From}
	case why != "":
		return object{"success": false, "errorReason": why, "transaction": "", "network": network}
	}
	return object{"success": true, "payer": a.From, "transaction": n.spend(a), "network": network}
}

func (u use) logs() []object {
	log := func(index int, data string, topics ...string) object {
		return object{"address": strings.ToLower(usdc), "topics": topics, "data": data, "transactionHash": u.transaction, "logIndex": fmt.Sprintf("%#x", index)}
	}
	return []object{
		log(7, "0x", topic("AuthorizationUsed(address,bytes32)"), hexWord(u.From), hexWord(u.Nonce)),
		log(8, hexWord(u.Value), topic("Transfer(address,address,uint256)"), hexWord(u.From), hexWord(u.To)),
	}
}

type filter struct {
	Address, FromBlock, ToBlock string
	Topics                      []string
}

func (n *Network) rpc(body []byte) object {
	var call struct {
		Method string
		Params [1]json.RawMessage
	}
	var name string
	var f filter
	_, _, _ = json.Unmarshal(body, &call), json.Unmarshal(call.Params[0], &name), json.Unmarshal(call.Params[0], &f) // A method reads one of them.
	var result any
	switch call.Method {
	case "eth_chainId":
		result = fmt.Sprintf("%#x", chainID)
	case "eth_getBlockByNumber":
		if height := cmp.Or(number(name), n.head()); height <= n.head() {
			result = object{"number": fmt.Sprintf("%#x", height), "timestamp": fmt.Sprintf("%#x", genesis+height*blockSeconds)}
		}
	case "eth_getTransactionReceipt":
		for _, u := range n.uses {
			if u.transaction == name {
				result = object{"status": "0x1", "logs": u.logs()}
			}
		}
	case "eth_getLogs":
		if number(f.ToBlock)-number(f.FromBlock) >= widest {
			return object{"jsonrpc": "2.0", "id": 1, "error": object{"code": -32614, "message": "the range of blocks is too wide"}}
		}
		result = n.search(f)
	}
	return object{"jsonrpc": "2.0", "id": 1, "result": result}
}

func (n *Network) search(f filter) []object {
	found := []object{}
	for _, u := range n.uses {
		if u.block < number(f.FromBlock) || u.block > number(f.ToBlock) || !strings.EqualFold(f.Address, usdc) || !slices.Contains(f.Topics, hexWord(u.Nonce)) {
			continue
		}
		if log := u.logs()[0]; reflect.DeepEqual(log["topics"], f.Topics) {
			found = append(found, log)
		}
	}
	return found
}
