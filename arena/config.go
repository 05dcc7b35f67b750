package arena

import (
	"cmp"
	_ "embed" // For go:embed.
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/internal/plain"
	"github.com/genesis-arena/gynt/internal/strictyaml"
	"github.com/genesis-arena/gynt/internal/wall"
	"github.com/genesis-arena/gynt/rail/pay"
	"github.com/genesis-arena/gynt/rail/pay/stripe"
	"github.com/genesis-arena/gynt/rail/pay/x402"
)

//go:embed operator.yaml
var configTemplate []byte

// The environment variables that hold the providers' secrets. With _FILE after its name, one names a file instead.
const (
	stripeKeyVariable     = "STRIPE_SECRET_KEY"
	stripeWebhookVariable = "STRIPE_WEBHOOK_SECRET"
	facilitatorVariable   = "X402_FACILITATOR_TOKEN"
)

// Config is operator.yaml: all that an operator sets outside the commitment. It holds no secret.
type Config struct {
	// URL is where customers reach the shop. By default that is where it listens.
	URL         string              `yaml:"url,omitempty"`
	Listen      string              `yaml:"listen"                 default:"127.0.0.1:8080"`
	BehindProxy bool                `yaml:"behind_proxy,omitempty"`
	Rate        uint32              `yaml:"orders_per_minute"      default:"60"`
	Keep        commitment.Duration `yaml:"keep_results"           default:"7d"`
	Timeout     commitment.Duration `yaml:"provider_timeout"       default:"20s"`
	Insiders    []string            `yaml:"insiders,omitempty"`
	Drand       []string            `yaml:"drand,omitempty"`

	X402   *x402.Config   `yaml:"x402,omitempty"`
	Stripe *stripe.Config `yaml:"stripe,omitempty"`
	Models *ModelsConfig  `yaml:"models,omitempty"`
}

// ModelsConfig is where the commitment's models are asked, and what that may really cost.
type ModelsConfig struct {
	Budget    money.USD           `yaml:"budget"`
	OpenAI    string              `yaml:"openai,omitempty"`
	Anthropic string              `yaml:"anthropic,omitempty"`
	Timeout   commitment.Duration `yaml:"timeout"             default:"1m"`
	Price     *struct {
		Input  money.USD `yaml:"input"`
		Output money.USD `yaml:"output"`
	} `yaml:"price,omitempty"`
}

// ConfigFile returns where the folder keeps the operator's settings.
func (f *Folder) ConfigFile() string { return f.file(configFile) }

// Config reads the operator's settings from a file, or else from the folder's own. If that has none, they are the defaults.
func (f *Folder) Config(path string) (c Config, err error) {
	load := strictyaml.Load
	if path == "" {
		path, load = f.ConfigFile(), strictyaml.LoadOptional
	}
	err = load(path, &c, func(v *strictyaml.Checker) {
		c.URL = strings.TrimRight(c.URL, "/")
		c.check(v, f.Terms)
	})
	return c, err
}

func (c Config) check(v *strictyaml.Checker, terms *commitment.Commitment) {
	address := func(key, text string) *url.URL {
		u, err := url.Parse(text)
		if !v.Require(err == nil && u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http"), key, "expected a URL such as https://example.org") {
			return new(url.URL)
		}
		ip, _ := netip.ParseAddr(u.Hostname())
		v.Require(
			u.Scheme == "https" || ip.IsLoopback() || ip.IsPrivate() || u.Hostname() == "localhost",
			key,
			"plain http is only for localhost or a private address",
		)
		return u
	}
	if c.URL != "" {
		shop := address("url", c.URL)
		v.Require(shop.Path+shop.RawQuery+shop.Fragment == "" && shop.User == nil, "url", "give only the scheme and the host")
		v.Require(!commitment.Listed(terms.Wall.Allow, wall.Host(shop.Host)), "url", "the shop is on the commitment's allow-list, so agents could buy from it")
	}
	v.Require(c.Rate > 0, "orders_per_minute", "must be more than zero")
	v.Require(c.Keep > 0, "keep_results", "must be more than zero")
	v.Require(c.Timeout > 0, "provider_timeout", "must be more than zero")
	v.Require(c.Models == nil || c.Models.Timeout > 0, "models.timeout", "must be more than zero")
	for i, relay := range c.Drand {
		address(fmt.Sprintf("drand[%d]", i), relay)
	}
	if c.X402 != nil {
		address("x402.facilitator", c.X402.Facilitator)
		address("x402.rpc", c.X402.RPC)
		_, err := x402.New(*c.X402, nil)
		v.Require(err == nil, "x402", "%v", err)
		v.Require(slices.Contains(terms.Payments, commitment.X402), "x402", "the commitment's payments do not name it")
	}
	if c.Stripe != nil {
		address("stripe.api", c.Stripe.API)
		v.Require(slices.Contains(terms.Payments, commitment.Stripe), "stripe", "the commitment's payments do not name it")
	}
}

// Apply gives the brains the settings of the models, if there are any.
func (c Config) Apply(b Brains) Brains {
	m := c.Models
	if m == nil {
		return b
	}
	b.Budget, b.Patience, b.Price = m.Budget, m.Timeout.Std(), nil
	b.URLs = map[string]string{commitment.OpenAI: m.OpenAI, commitment.Anthropic: m.Anthropic}
	if m.Price != nil {
		b.Price = &commitment.Model{Input: m.Price.Input, Output: m.Price.Output}
	}
	return b
}

// Providers returns those that the commitment names and the settings make ready. It asks none of them anything.
func (c Config) Providers(terms *commitment.Commitment) (map[commitment.Word]pay.Provider, error) {
	providers, live := map[commitment.Word]pay.Provider{}, terms.Label == commitment.Live
	transport, _ := http.DefaultTransport.(*http.Transport)
	transport = transport.Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	client := &http.Client{
		Transport:     transport,
		Timeout:       c.Timeout.Std(),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if slices.Contains(terms.Payments, commitment.PlayMoney) {
		providers[commitment.PlayMoney] = pay.Play{}
	}
	if c.X402 != nil {
		settings := *c.X402
		token, tokenErr := secretOf(facilitatorVariable, false)
		settings.Token = token
		p, err := x402.New(settings, client)
		if err := errors.Join(tokenErr, err); err != nil || p.Live() != live {
			return nil, cmp.Or(err, wrongMoney("x402.network", live))
		}
		providers[commitment.X402] = p
	}
	if c.Stripe != nil {
		key, keyErr := secretOf(stripeKeyVariable, true)
		webhook, webhookErr := secretOf(stripeWebhookVariable, true)
		p := stripe.New(stripe.Config{API: c.Stripe.API, Key: key, WebhookSecret: webhook}, client)
		if err := errors.Join(keyErr, webhookErr); err != nil || p.Live() != live {
			return nil, cmp.Or(err, wrongMoney(stripeKeyVariable, live))
		}
		providers[commitment.Stripe] = p
	}
	return providers, nil
}

func wrongMoney(setting string, live bool) error {
	if live {
		return fmt.Errorf("%s is for test money, and a live season takes only real money (rule 4.7)", setting)
	}
	return fmt.Errorf("%s is for real money, and a simulated season takes none", setting)
}

// secretOf reads a variable, or the file that its twin names.
func secretOf(variable string, required bool) (string, error) {
	const others, ample = 0o077, 8 << 10
	secret := os.Getenv(variable)
	if path := os.Getenv(variable + "_FILE"); path != "" {
		if info, err := os.Stat(path); err == nil && info.Mode()&others != 0 {
			return "", fmt.Errorf("others can read %s: run chmod 600 on it", path)
		}
		var err error
		if secret, err = plain.ReadFile(path, ample); err != nil {
			return "", fmt.Errorf("%s_FILE: %w", variable, err)
		}
	}
	if secret = strings.TrimSpace(secret); secret == "" && required {
		return "", fmt.Errorf("set %s, or %[1]s_FILE", variable)
	}
	return secret, nil
}
