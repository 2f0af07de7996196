package load

import (
	"errors"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

var errUnsent = errors.New("given up before it was sent")

// histogram holds microseconds, to two significant digits.
type histogram struct{ *hdrhistogram.Histogram }

func newHistogram() histogram { return histogram{hdrhistogram.New(1, time.Hour.Microseconds(), 2)} }

func (h histogram) add(d time.Duration) {
	_ = h.RecordValue(min(max(d, 0), time.Hour).Microseconds()) // fails only outside that range
}

func (h histogram) latency() Latency {
	at := func(percentile float64) float64 { return float64(h.ValueAtPercentile(percentile)) / 1000 }
	return Latency{P50: at(50), P99: at(99), P999: at(99.9), Max: at(100)}
}

// meter gathers a Tally.
type meter struct {
	counts                Tally
	latency, refusal, lag histogram
}

func newMeter() *meter {
	return &meter{latency: newHistogram(), refusal: newHistogram(), lag: newHistogram()}
}

func (m *meter) add(lag, latency time.Duration, outcome error) {
	times := m.latency
	switch {
	case outcome == nil:
		m.counts.Answered++
	case errors.Is(outcome, ErrRefused):
		m.counts.Refused++
		times = m.refusal
	case errors.Is(outcome, errUnsent):
		m.counts.Unsent++
	default:
		m.counts.Failed++
	}
	times.add(latency)
	m.lag.add(lag)
}

func (m *meter) tally() Tally {
	t := m.counts
	t.Latency, t.Refusal, t.Lag = m.latency.latency(), m.refusal.latency(), m.lag.latency()
	return t
}
