package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"commentd/bench/internal/scenario"
)

// These are commentbench's own scenarios, played whole.

// burst takes the first page's peak from wrk, which reaches a higher one than the generator.
func burst(b *bench) error {
	var crowd scenario.Burst
	if err := kong.ApplyDefaults(&crowd); err != nil {
		return err
	}
	crowd.Articles, crowd.Quiet = b.scaled(crowd.Articles), b.scaled(crowd.Quiet)
	s, err := scenario.Open(b.ctx, b.options(), (&scenario.HotRead{Comments: crowd.Comments}).Plan())
	if err != nil {
		return err
	}
	peaks, err := b.rounds(b.rate(firstPage(s)))
	if err = errors.Join(err, s.Close()); err != nil {
		return err
	}
	crowd.HotPeak = int(peaks[0].median())
	fmt.Printf("%20sthe first page's peak, by wrk: %d a second\n", "", crowd.HotPeak)
	return b.play("burst", &crowd)
}

func longTail(b *bench) error {
	var tail scenario.LongTail
	if err := kong.ApplyDefaults(&tail); err != nil {
		return err
	}
	tail.Threads = b.scaled(1_000_000)
	return b.play("long-tail", &tail)
}

func (b *bench) play(name string, chosen scenario.Scenario) error {
	return besideWrk(func() error {
		result, err := scenario.Run(b.ctx, name, chosen, b.options())
		if result == nil {
			return err
		}
		fmt.Printf("\n%s\n", name)
		if err = errors.Join(err, result.WriteText(os.Stdout)); b.Reports == "" {
			return err
		}
		var page bytes.Buffer
		return errors.Join(err, result.WriteHTML(&page), os.WriteFile(filepath.Join(b.Reports, name+".html"), page.Bytes(), 0o600))
	})
}
