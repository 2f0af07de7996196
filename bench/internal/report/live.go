package report

import (
	"fmt"
	"os"
	"strings"

	"commentd/bench/internal/load"
)

// Live returns a function that shows the generator's samples on standard error, about one a second.
func Live() func(load.Span) {
	phase, shown := "", 0.0
	return func(sample load.Span) {
		end := sample.Start + sample.Seconds
		if sample.Phase == phase && end-shown < 0.9 {
			return
		}
		phase, shown = sample.Phase, end
		var streams []string
		for _, m := range sample.Streams {
			text := fmt.Sprintf("%s %.0f/s, p99 %s ms", m.Stream, m.Rate, short(m.Latency.P99))
			if m.Refused > 0 {
				text += fmt.Sprintf(", %d refused", m.Refused)
			}
			if m.Failed > 0 {
				text += fmt.Sprintf(", %d failed", m.Failed)
			}
			if !m.KeptSchedule() {
				text += ", behind schedule"
			}
			streams = append(streams, text)
		}
		fmt.Fprintf(os.Stderr, "%5.1f s  %-12s  %s\n", end, phase, strings.Join(streams, "; "))
	}
}
