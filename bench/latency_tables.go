package bench

import (
	"fmt"
	"time"
)

func (r *latencyResult) sections() []section {
	payload, sizes := fmt.Sprintf("%d statements", r.BySize[0].Statements), ""
	if r.Capture != "" {
		payload, sizes = "the functions of "+r.Capture, " The functions of "+r.Capture+" are grouped by powers of ten in size."
	}
	bySize := latencySection("Round trip by size", "One client, closed loop."+sizes, "bytes", r.BySize)
	byClients := latencySection("Round trip by clients", "Closed loop, "+payload+".", "clients", r.ByClients)
	sections := []section{bySize, byClients, r.throughput()}
	if len(r.FixedRate) > 0 {
		note := fmt.Sprintf("%d requests a second in all, each timed from when it was due.", r.FixedRate[0].Rate)
		sections = append(sections, latencySection("Round trip at a fixed rate", note, "clients", r.FixedRate))
	}

	hops := section{
		Title:  "Hops",
		Note:   "One client, " + payload + ". The rest of the round trip is spent in the socket and the client.",
		Header: []string{"target", "hop", "p50", "p99"},
	}
	for _, h := range r.Hops {
		for _, hop := range h.Hops {
			hops.add(h.Whole.Target, hop.Name, hop.P50, hop.P99)
		}
		hops.add(h.Whole.Target, "whole round trip", h.Whole.P50, h.Whole.P99)
	}
	return append(sections, hops)
}

func latencySection(title, note, axis string, rows []latencyRow) section {
	s := section{
		Title:  title,
		Note:   note + " The ratio is of p50 to the socket floor, or over gRPC to the sum of both floors.",
		Header: []string{"target", "statements", "bytes", "clients", "per second", "p50", "p90", "p99", "p99.9", "to floor"},
	}
	p50 := plot{Title: "p50", X: axis, Y: "microseconds", LogX: true, LogY: true}
	p99 := plot{Title: "p99", X: axis, Y: "microseconds", LogX: true, LogY: true}
	for _, row := range rows {
		s.add(row.Target, optional(row.Statements), row.Bytes, row.Clients, int(row.PerSecond), row.P50, row.P90, row.P99, row.P999, times(row.P50, row.Floor))
		x := float64(row.Clients)
		if axis == "bytes" {
			x = float64(row.Bytes)
		}
		p50.add(row.Target, x, float64(row.P50)/float64(time.Microsecond))
		p99.add(row.Target, x, float64(row.P99)/float64(time.Microsecond))
	}
	s.Plots = []plot{p50, p99}
	return s
}

func (r *latencyResult) throughput() section {
	s := section{
		Title:  "Throughput",
		Note:   "Round trips a second in a closed loop: the best, and with the most clients.",
		Header: []string{"target", "best", "clients", "last", "clients", "last to best"},
	}
	p := plot{Title: "Throughput", X: "clients", Y: "round trips a second", LogX: true}
	best, last := map[string]latencyRow{}, map[string]latencyRow{}
	for _, row := range r.ByClients {
		p.add(row.Target, float64(row.Clients), row.PerSecond)
		if row.PerSecond > best[row.Target].PerSecond {
			best[row.Target] = row
		}
		if row.Clients > last[row.Target].Clients {
			last[row.Target] = row
		}
	}
	for _, line := range p.Lines {
		b, l := best[line.Name], last[line.Name]
		s.add(line.Name, int(b.PerSecond), b.Clients, int(l.PerSecond), l.Clients, times(l.PerSecond, b.PerSecond))
	}
	s.Plots = []plot{p}
	return s
}
