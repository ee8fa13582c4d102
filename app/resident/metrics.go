package resident

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gimbal-gcc/gimbal/internal/report"
)

// metrics shows Prometheus what `gimbal status` shows people.
type metrics func() Status

// Describe leaves the metrics undeclared, so that registering asks no actor.
func (metrics) Describe(chan<- *prometheus.Desc) {}

func (status metrics) Collect(out chan<- prometheus.Metric) {
	put := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("gimbal_"+name, help, nil, labels), kind, value)
	}
	count := func(name, help string, value int, labels prometheus.Labels) {
		put(prometheus.CounterValue, name+"_total", help, float64(value), labels)
	}
	now := status()
	engine := now.Engines[0]
	totals := engine.Report

	put(prometheus.GaugeValue, "compilers", "Compilers that are connected.", float64(now.Compilers), nil)
	count("units", "Units that have finished.", totals.Units, nil)
	count("failed_units", "Units that gimbal has failed.", totals.FailedUnits, nil)
	count("server_restarts", "Starts of pass servers, other than the first.", totals.Restarts, nil)
	count("actor_restarts", "Panics of actors.", engine.ActorRestarts, nil)
	for i, pass := range totals.Passes {
		labels := prometheus.Labels{"pass": pass.Name, "step": strconv.Itoa(i + 1)} // a pass may run twice
		count("pass_functions", "Functions that the pass has seen.", pass.Functions, labels)
		count("pass_changed", "Functions that the pass has changed.", pass.Changed, labels)
		count("pass_findings", "Findings of the pass.", pass.Findings, labels)
		count("pass_retries", "Requests that were sent again.", pass.Retries, labels)
		count("pass_skipped", "Functions that the pass has not run on.", pass.Skipped, labels)
	}
	waiting := map[string]int{}
	for _, actor := range engine.Actors {
		waiting[actor.Role] += actor.Mailbox + actor.Queued
	}
	for role, length := range waiting {
		put(prometheus.GaugeValue, "queue_length", "Messages and work that wait for actors.", float64(length), prometheus.Labels{"actor": role})
	}
	for _, hop := range engine.Hops {
		out <- hopHistogram(hop)
		for quantile, took := range map[string]float64{"0.5": hop.P50.Seconds(), "0.99": hop.P99.Seconds()} {
			put(prometheus.GaugeValue, "hop_seconds", "Deprecated: use gimbal_hop_duration_seconds. Time of each stage of a request, since the start.",
				took, prometheus.Labels{"hop": hop.Name, "quantile": quantile})
		}
	}
}

func hopHistogram(hop report.HopTime) prometheus.Metric {
	buckets := map[float64]uint64{}
	for bound, count := range hop.AtMost {
		buckets[bound.Seconds()] = uint64(count)
	}
	desc := prometheus.NewDesc("gimbal_hop_duration_seconds", "Time of each stage of a request.", nil, prometheus.Labels{"hop": hop.Name})
	return prometheus.MustNewConstHistogram(desc, uint64(hop.Count), hop.Sum.Seconds(), buckets)
}
