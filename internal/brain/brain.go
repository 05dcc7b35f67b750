// Package brain is what an agent is shown, what it may answer, and the built-in way of deciding.
package brain

import (
	"github.com/genesis-arena/gynt/internal/commitment"
	"github.com/genesis-arena/gynt/internal/money"
)

// Observation is all that an agent knows when it decides: its rules, and the present
// state of its own house. It holds nothing of the schedule, the other houses or any customer.
type Observation struct {
	House commitment.House
	Turn  uint64
	// Elapsed and Left are the season time behind and ahead.
	Elapsed, Left commitment.Duration

	Rules       commitment.HouseRules
	Prices      commitment.Prices
	Catalog     []commitment.Service
	Payees      []commitment.Word
	DailyUpkeep money.USD
	TicksPerDay uint32

	// Own is the names that the house's agents have built under. CanBuild is false while there is no judge.
	Own      []OwnService
	CanBuild bool

	// Weather names the obstacles in force.
	Weather []commitment.Word
	Self    Agent
	// Living is every agent of the house that is alive and not frozen, this one too.
	Living []Agent
	// Population also counts the frozen.
	Population uint32
}

// OwnService is a service that a house's agents made themselves.
type OwnService struct {
	// Price is zero unless a version is listed.
	commitment.Service

	// Builds counts the versions that were offered, whatever became of them.
	Builds uint32
}

// Agent is the public state of a living agent.
type Agent struct {
	ID       uint64
	Balance  money.USD
	Spent    money.USD // today, against the spend cap
	Level    uint32
	Capacity uint32
	Listings []commitment.Service
	// CanClone and CanUpgrade are false during a cooldown.
	CanClone, CanUpgrade     bool
	JobsToday, JobsYesterday uint32
	// Building is true while a build of its waits for the judge.
	Building bool
}

// Decision is an agent's answer. The runner adds the key of a clone.
type Decision struct {
	Action  string
	Service commitment.Word
	Price   money.USD
	Amount  money.USD
	To      uint64
	Payee   commitment.Word
	Reason  string
	// For a build: the service's files by path, with its service.yaml, and its contract as YAML.
	Files    map[string]string
	Contract string
}

// The actions that the built-in brain takes.
const (
	Wait    = "wait"
	List    = "list"
	Reprice = "reprice"
	Build   = "build"
	Clone   = "clone"
	Upgrade = "upgrade"
	Trade   = "trade"
	Payout  = "payout"
)
