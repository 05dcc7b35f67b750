// Package metrics shows houses' standings to Prometheus.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	seasontypes "github.com/genesis-arena/gynt/x/season/types"
)

// gauge is one figure of a standing.
type gauge struct {
	desc *prometheus.Desc
	read func(seasontypes.Standing) int64
}

type collector struct {
	standings func() []seasontypes.Standing
	gauges    []gauge
}

// Standings returns a collector that calls a function at each scrape. Every figure carries its house and its season's label.
func Standings(standings func() []seasontypes.Standing) prometheus.Collector {
	c := &collector{standings: standings}
	add := func(name, help string, read func(seasontypes.Standing) int64) {
		c.gauges = append(c.gauges, gauge{prometheus.NewDesc("gynt_"+name, help, []string{"house", "label"}, nil), read})
	}
	add("counted_uusd", "The score, in micro-dollars.", func(s seasontypes.Standing) int64 { return int64(s.Totals.Counted) })
	add("uncounted_uusd", "Revenue above the payer cap, in micro-dollars.", func(s seasontypes.Standing) int64 { return int64(s.Totals.Uncounted) })
	add("refunded_uusd", "Refunds, in micro-dollars.", func(s seasontypes.Standing) int64 { return int64(s.Totals.Refunded) })
	add("agents_alive", "Living agents, frozen ones too.", func(s seasontypes.Standing) int64 { return int64(s.Alive) })
	add("fossils", "Dead agents.", func(s seasontypes.Standing) int64 { return int64(s.Fossils) })
	add("tick", "The tick that is open.", func(s seasontypes.Standing) int64 { return int64(s.Clock.Tick) })
	add("outage_ticks", "Ticks that passed unbilled.", func(s seasontypes.Standing) int64 { return int64(s.OutageTicks) })
	add("phase", "1 pending, 2 running, 3 settling, 4 final, 5 void.", func(s seasontypes.Standing) int64 { return int64(s.Clock.Phase) })
	return c
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, g := range c.gauges {
		descs <- g.desc
	}
}

func (c *collector) Collect(samples chan<- prometheus.Metric) {
	for _, s := range c.standings() {
		for _, g := range c.gauges {
			samples <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, float64(g.read(s)), string(s.House), string(s.Label))
		}
	}
}
