package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"commentd/bench/internal/daemon"
	"commentd/bench/internal/ledger"
	mixed "commentd/bench/internal/load"
	"commentd/bench/internal/scenario"
)

// These join wrk, which gives the peak rates, to commentbench's generator, which gives the load beside them.

// lead is how long that load runs before wrk starts, and after it should have ended.
const lead = 500 * time.Millisecond

// scaled applies --scale to a size.
func (b *bench) scaled(size int) int { return max(1, int(float64(size)*b.Scale)) }

func (b *bench) options() scenario.Options {
	return scenario.Options{
		Programs: daemon.Programs{
			Commentd: filepath.Join(b.Bin, "commentd"), Commentbench: filepath.Join(b.Bin, "commentbench"), Wrap: []string{"taskset", "-c", "0"},
		},
		Dir: b.dir, Texts: b.texts, Duration: 5 * b.Duration,
	}
}

// inSession measures on a seeded daemon. It then looks for the acknowledged posts, and prints the daemon's peak memory.
func (b *bench) inSession(name string, opts scenario.Options, plan ledger.Plan, measure func(*scenario.Session) error) (err error) {
	s, err := scenario.Open(b.ctx, opts, plan)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := besideWrk(func() error { return measure(s) }); err != nil {
		return err
	}
	result, err := s.Finish()
	if err == nil {
		reportMemory(name, result.PeakMiB)
	}
	return err
}

func reportMemory(what string, mib float64) {
	fmt.Printf("%20speak anonymous memory, %s: %.0f MiB\n", "", what, mib)
}

// besideWrk keeps this process, and so the generator, off the servers' core during work.
func besideWrk(work func() error) error {
	taskset := func(args ...string) ([]string, error) {
		output, err := exec.Command("taskset", append(args, fmt.Sprint(os.Getpid()))...).CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("taskset: %w\n%s", err, output)
		}
		return strings.Fields(string(output)), nil
	}
	before, err := taskset("-p")
	if err == nil {
		_, err = taskset("-a", "-p", "-c", "1")
	}
	if err != nil {
		return err
	}
	err = work()
	_, restoreErr := taskset("-a", "-p", before[len(before)-1])
	return errors.Join(err, restoreErr)
}

func firstPage(s *scenario.Session) *load {
	return &load{url: s.Daemon.URL + s.Ledger.Thread(0).Path, connections: readConnections}
}

// background is load at set rates, beside a measurement.
type background struct {
	session *scenario.Session
	length  time.Duration
	loads   []mixed.Load
	played  []mixed.Span
}

func (b *bench) background(s *scenario.Session, loads ...mixed.Load) *background {
	return &background{session: s, length: b.Duration + 2*lead, loads: loads}
}

// during fails unless every request of the background succeeds.
func (g *background) during(measure func() (float64, error)) func() (float64, error) {
	return func() (float64, error) {
		var group errgroup.Group
		group.Go(func() error {
			played, err := g.session.Play(mixed.Phase{Name: "beside wrk", Length: g.length, Loads: g.loads})
			if err != nil {
				return err
			}
			g.played = append(g.played, played[0])
			for _, m := range played[0].Streams {
				if m.Lost() > 0 {
					return fmt.Errorf("%d %s were refused, and %d failed. %s", m.Refused, m.Stream, m.Failed+m.Unsent, m.FirstFailure)
				}
			}
			return nil
		})
		time.Sleep(lead)
		value, err := measure()
		return value, errors.Join(err, group.Wait())
	}
}

// report shows whether the background was delivered: a server that starves it would flatter the ratio.
func (g *background) report() {
	for _, l := range g.loads {
		var rates, latencies series
		for _, played := range g.played {
			m := played.Of(l.Stream.Name)
			rates, latencies = append(rates, m.Rate), append(latencies, m.Latency.P99)
		}
		fmt.Printf("%20s%s meanwhile: %.0f a second of %.0f, with a p99 of %.1f ms\n", "", l.Stream.Name, rates.median(), l.Rate, latencies.median())
	}
}
