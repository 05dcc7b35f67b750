package stripe

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tolerance is how old a webhook's signature may be.
const tolerance = 5 * time.Minute

// Notice checks a webhook's signature, and returns the orders' ids or the payments' references that it may be about. Nothing
// else of an event is believed: the rail asks Stripe. So neither order, repetition nor the event's API version matters.
func (s *Provider) Notice(header http.Header, body []byte) ([]string, error) {
	fields, _ := url.ParseQuery(strings.ReplaceAll(header.Get("Stripe-Signature"), ",", "&")) // What cannot be read has no signature.
	mac := hmac.New(sha256.New, []byte(s.config.WebhookSecret))
	mac.Write(append([]byte(fields.Get("t")+"."), body...))
	want := []byte(hex.EncodeToString(mac.Sum(nil)))
	if !slices.ContainsFunc(fields["v1"], func(given string) bool { return hmac.Equal([]byte(given), want) }) {
		return nil, errors.New("the webhook's signature does not hold")
	}
	if at, _ := strconv.ParseInt(fields.Get("t"), 10, 64); time.Since(time.Unix(at, 0)).Abs() > tolerance {
		return nil, errors.New("the webhook's signature is too old")
	}
	var event struct {
		Data struct {
			Object struct {
				ID     string
				Order  string `json:"client_reference_id"`
				Intent string `json:"payment_intent"`
			}
		}
	}
	_ = json.Unmarshal(body, &event) // An event of another shape is about something else.
	about := event.Data.Object
	return slices.DeleteFunc([]string{about.ID, about.Order, about.Intent}, func(name string) bool { return name == "" }), nil
}
