package e2e_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	. "commentd/internal/testutil/testbed"
)

func TestTheWidgetFitsItsBudgetAsItIsSent(t *testing.T) {
	d, total := serve(t, t.TempDir()), 0
	for _, path := range []string{"/static/commentd.js", "/static/commentd.css"} {
		sent := Must(d.Do("GET", path, nil, "Accept-Encoding", "gzip")).Body
		Equal(t, path, Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(sent))))), Must(d.Do("GET", path, nil)).Body)
		t.Logf("%s is %d bytes gzipped", path, len(sent))
		total += len(sent)
	}
	if total > 15000 {
		t.Errorf("the widget is %d bytes gzipped, and the budget is 15000", total)
	}
}
