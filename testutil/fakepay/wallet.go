package fakepay

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	dcrec "github.com/decred/dcrd/dcrec/secp256k1/v4"
	"github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"golang.org/x/crypto/sha3"
)

// Terms is one entry of a 402's accepts.
type Terms struct {
	Scheme  string `json:"scheme"`
	Network string `json:"network"`
	Amount  string `json:"amount"`
	Asset   string `json:"asset"`
	PayTo   string `json:"payTo"`
	Timeout int64  `json:"maxTimeoutSeconds"`
	Extra   struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"extra"`
}

// Authorization is EIP-3009's TransferWithAuthorization.
type Authorization struct {
	From        string `json:"from"`
	To          string `json:"to"`
	Value       string `json:"value"`
	ValidAfter  string `json:"validAfter"`
	ValidBefore string `json:"validBefore"`
	Nonce       string `json:"nonce"`
}

// Payment is what a PAYMENT-SIGNATURE header holds.
type Payment struct {
	Version  int   `json:"x402Version"`
	Accepted Terms `json:"accepted"`
	Payload  struct {
		Signature     string        `json:"signature"`
		Authorization Authorization `json:"authorization"`
	} `json:"payload"`
}

// Header returns the payment as it is sent.
func (p Payment) Header() string {
	data, _ := json.Marshal(p)
	return base64.StdEncoding.EncodeToString(data)
}

// Wallet is a customer's key, which follows from a name.
type Wallet string

func (w Wallet) key() *dcrec.PrivateKey { return dcrec.PrivKeyFromBytes(keccak([]byte(w))) }

// Secret returns its private key.
func (w Wallet) Secret() string { return fmt.Sprintf("0x%x", w.key().Serialize()) }

// Address returns its address, in lower case.
func (w Wallet) Address() string { return addressOf(w.key().PubKey()) }

// Answer signs a new payment for a PAYMENT-REQUIRED header. An edit changes what is signed.
func (w Wallet) Answer(required string, edits ...func(*Authorization)) (p Payment, err error) {
	var challenge struct{ Accepts []Terms }
	if data, _ := base64.StdEncoding.DecodeString(required); json.Unmarshal(data, &challenge) != nil || len(challenge.Accepts) == 0 {
		return p, fmt.Errorf("%q asks for no payment", required)
	}
	p.Version, p.Accepted = 2, challenge.Accepts[0]
	a := Authorization{w.Address(), p.Accepted.PayTo, p.Accepted.Amount, "0", fmt.Sprint(time.Now().Unix() + p.Accepted.Timeout), topic(rand.Text())}
	for _, edit := range edits {
		edit(&a)
	}
	compact := ecdsa.SignCompact(w.key(), a.digest(), false)
	p.Payload.Authorization, p.Payload.Signature = a, fmt.Sprintf("0x%x%02x", compact[1:], compact[0])
	return p, nil
}

// digest is EIP-712's, under the domain of USDC on Base Sepolia. Like the token, it takes nothing of the domain from a request.
func (a Authorization) digest() []byte {
	domain := keccak(keccak([]byte("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)")),
		keccak([]byte("USDC")), keccak([]byte("2")), word(strconv.Itoa(chainID)), word(usdc))
	message := keccak(keccak([]byte("TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)")),
		word(a.From), word(a.To), word(a.Value), word(a.ValidAfter), word(a.ValidBefore), word(a.Nonce))
	return keccak([]byte{0x19, 0x01}, domain, message)
}

// signer returns the address that signed an authorisation, if any did.
func (a Authorization) signer(signature string) string {
	const length = 65
	raw, _ := hex.DecodeString(strings.TrimPrefix(signature, "0x"))
	if len(raw) != length {
		return ""
	}
	key, _, err := ecdsa.RecoverCompact(append([]byte{raw[length-1]}, raw[:length-1]...), a.digest())
	if err != nil {
		return ""
	}
	return addressOf(key)
}

func addressOf(key *dcrec.PublicKey) string {
	return fmt.Sprintf("0x%x", keccak(key.SerializeUncompressed()[1:])[12:])
}

func keccak(parts ...[]byte) []byte {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(bytes.Join(parts, nil))
	return hash.Sum(nil)
}

func topic(text string) string { return fmt.Sprintf("0x%x", keccak([]byte(text))) }

// word returns a decimal or hexadecimal number in 32 bytes.
func word(number string) []byte {
	value, ok := new(big.Int).SetString(number, 0)
	if !ok || value.BitLen() > 256 {
		value = new(big.Int)
	}
	return value.FillBytes(make([]byte, 32))
}

func hexWord(number string) string { return fmt.Sprintf("0x%x", word(number)) }
