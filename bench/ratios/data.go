package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"commentd/internal/child"
	"commentd/internal/client"
)

const (
	largeThread = "large"
	largeSize   = 1_000_000
	adminToken  = "for the benchmark"
)

// loadTexts without a corpus makes Chinese texts as long as real ones: about 120 bytes on average.
func loadTexts(corpus string) (texts []string, err error) {
	if corpus != "" {
		content, err := os.ReadFile(corpus)
		texts = strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })
		if err == nil && len(texts) == 0 {
			err = fmt.Errorf("%s is empty", corpus)
		}
		return texts, err
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 15_000 {
		text := make([]rune, 2+rng.IntN(78))
		for i := range text {
			text[i] = '一' + rng.Int32N(3000)
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

// importComments spreads comments over threads, with a tenth removed and a tenth replies, and
// returns the most memory that the import held, in MiB.
func (b *bench) importComments(data string, count int, threadOf func(i int) string) (float64, error) {
	file, err := os.Create(b.path("comments.jsonl"))
	if err != nil {
		return 0, err
	}
	buffered, rng := bufio.NewWriter(file), rand.New(rand.NewPCG(2, 2))
	for i := 0; i < count && err == nil; i++ {
		line := map[string]any{"thread": threadOf(i), "id": i + 1, "name": fmt.Sprint("网友", rng.IntN(1e5)), "text": b.texts[i%len(b.texts)]}
		if rng.IntN(10) == 0 {
			line["status"] = "deleted"
		}
		if parent := i - 1 - rng.IntN(50); rng.IntN(10) == 0 && parent >= 0 && threadOf(parent) == threadOf(i) {
			line["parent"] = parent + 1
		}
		err = json.NewEncoder(buffered).Encode(line)
	}
	if err = errors.Join(err, buffered.Flush(), file.Close()); err != nil {
		return 0, err
	}
	cmd := b.onCore(0, filepath.Join(b.Bin, "commentd"), "import", "--data", data, file.Name())
	if output, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("import: %w\n%s", err, output)
	}
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024, nil
}

func inLargeThread(int) string { return largeThread }

// largeStore returns a data directory with the large thread.
func (b *bench) largeStore() (dir string, err error) {
	dir = cmp.Or(b.Large, b.path("large"))
	if _, err = os.Stat(dir); err != nil {
		_, err = b.importComments(dir, largeSize, inLargeThread)
	}
	return dir, err
}

// serve starts commentd on core 0.
func (b *bench) serve(data string) (*child.Process, client.Client, error) {
	cmd := b.onCore(0, filepath.Join(b.Bin, "commentd"), "serve", "--data", data, "--listen", "127.0.0.1:0", "--no-rate-limits")
	cmd.Env = append(os.Environ(), "COMMENTD_ADMIN_TOKEN="+adminToken)
	process, base, err := child.Serve(cmd)
	return process, client.Client{Base: base}, err
}

// serveBaseline starts one of this program's hidden commands on core 0.
func (b *bench) serveBaseline(args ...string) (*child.Process, string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	return child.Serve(b.onCore(0, self, args...))
}
