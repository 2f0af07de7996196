package node_test

import (
	"testing"
	"time"

	"commentd/internal/node"
	"commentd/internal/testutil/simdisk"
	. "commentd/internal/testutil/testbed"
	"commentd/internal/writer"
)

func gauge(n *node.Node, name string) float64 {
	for _, family := range Must(n.Metrics.Gather()) {
		if family.GetName() == name {
			return family.GetMetric()[0].GetGauge().GetValue()
		}
	}
	panic("there is no " + name)
}

func TestTheDaemonFindsDamageThatNobodyReads(t *testing.T) {
	fsys := simdisk.New()
	n := Must(node.Open("/data", node.Options{FS: fsys, VerifyEvery: time.Millisecond}))
	defer func() { OK(n.Close()) }()
	slot := Must(n.Writer.Post(&writer.Post{Thread: "story", Text: "x", Time: time.Now()})).Slot.String()
	Eventually(t, "a pass has ended", func() bool { return gauge(n, "commentd_verify_finished_timestamp_seconds") > 0 })
	Equal(t, "problems", gauge(n, "commentd_verify_problems"), 0)

	path := "/data/threads/" + slot[:2] + "/" + slot[2:4] + "/" + slot + ".dat"
	OK(fsys.Rename(path, path+".away"))
	Eventually(t, "the loss is found", func() bool { return gauge(n, "commentd_verify_problems") == 1 })
	OK(fsys.Rename(path+".away", path))
	Eventually(t, "the file is found again", func() bool { return gauge(n, "commentd_verify_problems") == 0 })
}
