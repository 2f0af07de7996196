// Command ratios measures commentd beside baselines, in one run, on loopback. Servers run on
// core 0 and wrk on core 1. The method is described in docs/performance.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"commentd/bench/internal/ledger"
	"commentd/internal/process/config"
)

type commands struct {
	Measure measureCommand `cmd:"" default:"withargs" help:"Run the benchmarks."`
	Bare    bareCommand    `cmd:"" hidden:""`
	Table   tableCommand   `cmd:"" hidden:""`
}

func main() { os.Exit(config.Main("ratios", "Measures commentd beside baselines.", new(commands))) }

var benchmarks = []struct {
	name string
	run  func(*bench) error
}{
	{"moving", moving},
	{"read", reads},
	{"hot", hotThread},
	{"deep", deepPages},
	{"votes", votes},
	{"board", boards},
	{"post", posts},
	{"aftermath", aftermath},
	{"spread", spreadPosts},
	{"burst", burst},
	{"moderation-storm", moderationStorm},
	{"pre-moderation", preModeration},
	{"long-tail", longTail},
	{"words", wordLists},
	{"desk", desk},
	{"start", startUp},
	{"archive", archiving},
	{"cluster", clusters},
	{"paired", paired},
}

type measureCommand struct {
	Bin      string        `default:"bin" help:"Where the binaries are."`
	Against  string        `type:"existingdir" help:"Where the binaries of an earlier build are, for paired."`
	Corpus   string        `help:"A file of comments, one a line. Without it, texts are generated."`
	Duration time.Duration `default:"2s" help:"The length of one run."`
	Runs     int           `default:"9" help:"Rounds of measurements, of which the median counts."`
	Keep     string        `help:"A directory in which to keep the large stores from one use to the next."`
	Scale    float64       `default:"1" help:"A factor for the sizes in deep, spread, burst, moderation-storm, pre-moderation and long-tail, to try them quickly."`
	Reports  string        `type:"existingdir" help:"A directory for the HTML reports of burst and long-tail."`
	Only     []string      `arg:"" optional:"" help:"The benchmarks to run; all of them by default."`
}

// bench is what the benchmarks share.
type bench struct {
	measureCommand
	ctx   context.Context
	dir   string // for everything that is written
	texts []string
}

func (c *measureCommand) Run(ctx context.Context) (err error) {
	if runtime.NumCPU() < 2 || c.Runs < 1 || !(c.Scale > 0 && c.Scale <= 10) {
		return errors.New("the benchmarks need two cores, one run or more, and a scale above 0 and up to 10")
	}
	for _, program := range []string{"wrk", "taskset", "mariadb-install-db", nginx()} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w (on Debian: apt install wrk util-linux mariadb-server nginx-light)", err)
		}
	}
	b := &bench{measureCommand: *c, ctx: ctx}
	if b.texts, err = ledger.LoadTexts(c.Corpus); err != nil {
		return err
	}
	// Not the temporary directory, which is often in memory, where a sync costs nothing.
	if b.dir, err = os.MkdirTemp("/var/tmp", "commentd-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	ran := 0
	for _, benchmark := range benchmarks {
		if len(c.Only) == 0 || slices.Contains(c.Only, benchmark.name) {
			if ran++; err == nil {
				err = benchmark.run(b)
			}
		}
	}
	if ran < len(c.Only) {
		return fmt.Errorf("not all of %q are benchmarks", c.Only)
	}
	return err
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// onCore returns a command that runs on one core.
func (b *bench) onCore(core int, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(b.ctx, "taskset", append([]string{"-c", fmt.Sprint(core), program}, args...)...)
}

// series is one measurement's value in each round.
type series []float64

func (s series) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

// rounds takes the measurements in turn, so that a noisy spell falls on all of them.
func (b *bench) rounds(measurements ...func() (float64, error)) ([]series, error) {
	all := make([]series, len(measurements))
	for range b.Runs {
		for i, measure := range measurements {
			value, err := measure()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], value)
		}
	}
	return all, nil
}

// warmRounds is rounds after two that bring the files into memory.
func (b *bench) warmRounds(measurements ...func() (float64, error)) ([]series, error) {
	for _, measure := range slices.Concat(measurements, measurements) {
		_, _ = measure() // cold reads may be refused
	}
	return b.rounds(measurements...)
}

// report prints the median and the range of the rounds' ratios, and the median of each side.
func report(what string, values series, baseline string, baseValues series, unit string) {
	ratios := make(series, len(values))
	for i := range values {
		ratios[i] = values[i] / baseValues[i]
	}
	fmt.Printf("%5.2f× (%.2f–%.2f)  %s: %.0f %s; %s: %.0f\n",
		ratios.median(), slices.Min(ratios), slices.Max(ratios), what, values.median(), unit, baseline, baseValues.median())
}
