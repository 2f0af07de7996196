// Package demo writes the sample comments of the demo site. The town and its people are fiction.
package demo

import (
	"fmt"
	"strconv"
	"time"

	"commentd/internal/identity"
	"commentd/internal/node"
	"commentd/internal/writer"
	"commentd/store"
)

const (
	source   = "demo"
	comments = 95
)

var (
	names = []string{"Night owl", "小王", "East bank commuter", "Early baker", "河边散步", "Cyclist", "Ward nurse"}
	texts = []string{
		"Finally. I have been taking a taxi over the bridge after every late shift.",
		"终于等到了，下夜班不用再绕大桥了。",
		"Will the last bus wait for the last boat? That was the problem ten years ago.",
		"Can bicycles go on board after midnight?",
		"票价和白天一样吗？",
		"A six-month trial through the winter seems designed to fail.",
		"The lights on the east pier need mending before anyone waits there at two in the morning.",
		"支持 👍",
		"Took the first one last night. Eleven passengers and a dog.",
		"Every forty minutes is fine, as long as it is really every forty minutes.",
		"希望周末也能开到凌晨三点。",
	}
)

// Seed adds the samples to a store that has never been written to, and leaves any other alone.
func Seed(n *node.Node) error {
	if n.Queue.Last() > 0 {
		return nil
	}
	command := &writer.Import{Time: time.Now()}
	for i := range comments {
		name := names[i%len(names)]
		sample := writer.ImportedComment{
			Thread: store.Thread{Key: "demo/night-ferry", Title: "The night ferry returns after ten years"},
			Comment: store.Comment{
				Time:   command.Time.Add(time.Duration(i-comments) * 7 * time.Minute),
				Author: store.Author{ID: identity.Pseudonym(n.Manifest.AuthorSalt, source, name), Name: name, Kind: store.Guest},
				Text:   texts[i%len(texts)],
				Status: store.Approved,
				Origin: store.Origin{Source: source, ID: strconv.Itoa(i)},
			},
		}
		if i%len(texts) == 1 {
			sample.Parent = strconv.Itoa(i - 1)
		}
		command.Comments = append(command.Comments, sample)
	}
	if _, err := n.Writer.Import(command); err != nil {
		return fmt.Errorf("add the demo's comments: %w", err)
	}
	return nil
}
