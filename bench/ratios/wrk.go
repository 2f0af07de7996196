package main

import (
	"embed"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

//go:embed *.lua
var scripts embed.FS

var wrkTotals = regexp.MustCompile(`(?s)(\d+) requests in.*Requests/sec:\s+([\d.]+)`)

// load is one use of wrk.
type load struct {
	url         string
	connections int
	script      string // optional
	args        []string
	token       string // optional

	answered int // requests, over all runs
}

// rate returns a measurement of requests a second. A request that fails makes it fail.
func (b *bench) rate(l *load) func() (float64, error) {
	return func() (float64, error) {
		args := []string{"-t1", fmt.Sprint("-c", l.connections), fmt.Sprintf("-d%.0fs", b.Duration.Seconds()), "--timeout", "10s", l.url}
		if l.token != "" {
			args = append(args, "-H", "Authorization: Bearer "+l.token)
		}
		if l.script != "" {
			script, err := scripts.ReadFile(l.script)
			if err == nil {
				err = os.WriteFile(b.path(l.script), script, 0o600)
			}
			if err != nil {
				return 0, err
			}
			args = append(append(args, "-s", b.path(l.script), "--"), l.args...)
		}
		output, err := b.onCore(1, "wrk", args...).CombinedOutput()
		if err != nil {
			return 0, fmt.Errorf("wrk: %w\n%s", err, output)
		}
		text := string(output)
		totals := wrkTotals.FindStringSubmatch(text)
		if totals == nil || strings.Contains(text, "Non-2xx") || strings.Contains(text, "Socket errors") || strings.Contains(text, ".lua") {
			return 0, fmt.Errorf("requests to %s failed:\n%s", l.url, text)
		}
		answered, _ := strconv.Atoi(totals[1]) // the pattern let only digits through
		l.answered += answered
		return strconv.ParseFloat(totals[2], 64)
	}
}
