package bench

// The whole histograms in the JSON of a latency benchmark.

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// A histogram lists the buckets that are not empty.
type histogram struct {
	Tag    string  `json:"tag"`       // of its line in the log
	Values []int64 `json:"values_ns"` // the highest of each bucket, ascending
	Counts []int64 `json:"counts"`
}

// addHistograms gives each row its histogram, and writes them all as an HdrHistogram log.
func (r *latencyResult) addHistograms(began time.Time) error {
	var text strings.Builder
	log := hdrhistogram.NewHistogramLogWriter(&text)
	began = began.Truncate(time.Second) // the log's start has no fraction
	log.SetBaseTime(began.UnixMilli())
	err := errors.Join(log.OutputLogFormatVersion(), log.OutputStartTime(began.UnixMilli()), log.OutputBaseTime(began.UnixMilli()), log.OutputLegend())
	add := func(table string, i int, row *latencyRow) {
		h := row.samples.latency
		row.Histogram.Tag = fmt.Sprintf("%s.%d", table, i)
		for _, bar := range h.Distribution() {
			if bar.Count > 0 {
				row.Histogram.Values, row.Histogram.Counts = append(row.Histogram.Values, bar.To), append(row.Histogram.Counts, bar.Count)
			}
		}
		h.SetTag(row.Histogram.Tag)
		h.SetStartTimeMs(row.samples.began.UnixMilli())
		h.SetEndTimeMs(row.samples.began.Add(row.samples.elapsed).UnixMilli())
		err = errors.Join(err, log.OutputIntervalHistogram(h))
	}
	for i := range r.Hops {
		add("hops", i, &r.Hops[i].Whole)
	}
	for _, table := range []struct {
		name string
		rows []latencyRow
	}{{"by_size", r.BySize}, {"by_clients", r.ByClients}, {"fixed_rate", r.FixedRate}} {
		for i := range table.rows {
			add(table.name, i, &table.rows[i])
		}
	}
	r.Log = text.String()
	return err
}
