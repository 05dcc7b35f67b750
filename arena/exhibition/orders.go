package exhibition

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"

	"github.com/genesis-arena/gynt/internal/catalog"
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/money"
	"github.com/genesis-arena/gynt/judge"
	chartertypes "github.com/genesis-arena/gynt/x/charter/types"
	scoretypes "github.com/genesis-arena/gynt/x/score/types"
)

// What goes wrong, per thousand orders.
const (
	thousand    = 1000
	badInputs   = 15 // the customer's file is broken, so the service fails
	lostJobs    = 5  // the job is never finished, so the chain refunds it at its deadline
	complaints  = 8  // the customer gets all or half of their money back after delivery
	chargebacks = 1

	latestComplaint = 18 // hours after delivery
)

// complaint is a refund that a customer will ask for.
type complaint struct {
	At         commitment.Tick  `json:"at"`
	House      commitment.House `json:"house"`
	PaymentID  string           `json:"payment_id"`
	Payer      int              `json:"payer"`
	Amount     money.USD        `json:"amount_uusd"`
	Chargeback bool             `json:"chargeback,omitempty"`
}

// buy pays for a job, does it, and reports how it went as the rail would.
func (m *market) buy(ctx context.Context, v visit, q quote) error {
	service := string(v.service.Name)
	q.take()
	if _, known := m.FirstHouse[v.payer]; !known {
		m.FirstHouse[v.payer] = q.shop.House
	}

	// The order has dice of its own, so that its luck is the same whichever house it went to.
	dice, rail := m.seed.Dice("order", v.id), q.shop.Roles.Rail
	pay := &scoretypes.MsgPay{Rail: rail, PaymentID: v.id, Payer: m.payerID(v.payer), Service: service, Build: q.build.ID, Amount: q.price}
	if dice.Odds(lostJobs, thousand) {
		q.shop.send(chartertypes.Rail, pay)
		return nil
	}
	result, done, err := m.work(ctx, pay, q, input(service, dice, dice.Odds(badInputs, thousand)))
	if err != nil {
		return err
	}
	if !done {
		q.shop.send(chartertypes.Rail, pay, &scoretypes.MsgRefund{Rail: rail, PaymentID: v.id})
		return nil
	}

	hash := sha256.Sum256(result)
	q.shop.send(chartertypes.Rail, pay, &scoretypes.MsgDeliver{Rail: rail, PaymentID: v.id, ResultSHA256: hex.EncodeToString(hash[:])})

	if mood := dice.Below(thousand); mood < complaints+chargebacks {
		c := complaint{House: q.shop.House, PaymentID: v.id, Payer: v.payer, Amount: q.price, Chargeback: mood < chargebacks}
		c.At = m.now.Now() + m.terms.Clock.At(0, uint32(dice.Between(1, latestComplaint)))
		if !c.Chargeback && dice.Odds(1, 2) {
			c.Amount -= (q.price / 2).Cents()
		}
		m.Complaints = append(m.Complaints, c)
	}
	return nil
}

// work does a job. One that fails is the customer's refund, and not the simulation's error.
func (m *market) work(ctx context.Context, order *scoretypes.MsgPay, q quote, input []byte) (result []byte, done bool, err error) {
	if q.build.ID != 0 {
		result, err = m.workshop.Call(ctx, q.build.Submission, input, func(hosts []commitment.Word) http.Handler {
			return q.shop.Gate.JobSocket(q.shop.Members[q.seller].Agent.ID, order.PaymentID, hosts)
		})
		if _, failed := errors.AsType[*judge.FailedError](err); failed {
			return nil, false, nil
		}
		return result, true, err
	}
	service, err := catalog.Find(order.Service)
	if err != nil {
		return nil, false, err
	}
	text, failure := service.Run(input)
	return []byte(text), failure == nil, nil
}

// complain sends the refunds that have fallen due. A payer who charges back is barred from every house.
func (m *market) complain() {
	var later []complaint
	for _, c := range m.Complaints {
		if c.At > m.now.Now() {
			later = append(later, c)
			continue
		}
		for _, s := range m.shops {
			switch {
			case s.House == c.House:
				s.send(chartertypes.Rail, &scoretypes.MsgRefund{
					Rail: s.Roles.Rail, PaymentID: c.PaymentID, Amount: c.Amount, Reference: "refund-" + c.PaymentID, Chargeback: c.Chargeback,
				})
			case c.Chargeback:
				s.send(chartertypes.Rail, &scoretypes.MsgBarPayer{Rail: s.Roles.Rail, Payer: m.payerID(c.Payer), Cause: scoretypes.BarCauseChargeback})
			}
		}
		if c.Chargeback {
			m.Barred[c.Payer] = true
		}
	}
	m.Complaints = later
}
