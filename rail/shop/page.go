package shop

import (
	"crypto/sha256"
	_ "embed" // For go:embed.
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"github.com/genesis-arena/gynt/rail"
)

var (
	//go:embed order.html
	orderText string
	//go:embed order.css
	style string

	orderPage = template.Must(template.New("order").Parse(orderText))
)

// page is an order's link for people. It has no script.
func (s shop) page(w http.ResponseWriter, r *http.Request) error {
	o, err := s.find(r)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(style))
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	return orderPage.Execute(w, map[string]any{
		"Order": o, "Status": strings.ReplaceAll(o.Status, "_", " "), "Style": template.CSS(style),
		"API": s.URL + "/v1/orders/" + r.PathValue("token"), "Operator": s.Terms().Operator, "MaxReason": rail.MaxReason,
	})
}

// askRefundOnPage needs no token against forgery, since the address is one.
func (s shop) askRefundOnPage(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := s.ask(r, r.PostFormValue("reason")); err != nil {
		return err
	}
	http.Redirect(w, r, s.URL+"/orders/"+r.PathValue("token"), http.StatusSeeOther)
	return nil
}
