package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"commentd/internal/testutil/client"
	"commentd/internal/testutil/natsserver"
	. "commentd/internal/testutil/testbed"
)

// audience posts, votes and moderates through a cluster's nodes in turn, as behind a load balancer.
type audience struct {
	t       *testing.T
	nodes   [3]atomic.Pointer[daemon]
	served  [3]atomic.Int64
	leaving atomic.Bool
	members sync.WaitGroup

	mu    sync.Mutex
	posts map[string]acknowledged // by text
}

type acknowledged struct {
	thread, id string
	deleted    bool
}

// insist sends a write to one node after another, until one acknowledges it.
func insist[R any](a *audience, turn *int, token string, write func(client.Client) (R, error)) R {
	for ; ; time.Sleep(20 * time.Millisecond) { // which also keeps the load light
		*turn++
		result, err := write(a.nodes[*turn%3].Load().As(token))
		if problem, refused := errors.AsType[*client.Problem](err); err == nil {
			a.served[*turn%3].Add(1)
			return result
		} else if refused && problem.Status != 503 {
			a.t.Errorf("a write was refused: %v", err)
		}
		if a.t.Failed() {
			return result
		}
	}
}

func (a *audience) member(number int) {
	turn, token := number, Must(a.nodes[0].Load().Guest()).Token
	for i := 0; !a.leaving.Load() && !a.t.Failed(); i++ {
		draft := client.Draft{Thread: fmt.Sprint("story/", i%3), Text: fmt.Sprintf("第%d位读者的第%d条", number, i), Key: fmt.Sprintf("%016d", i)}
		posted := insist(a, &turn, token, func(c client.Client) (client.Comment, error) { return c.Post(draft) })
		insist(a, &turn, token, func(c client.Client) (client.Votes, error) { return c.Vote(posted.ID, 1) })
		if i%4 == 0 {
			insist(a, &turn, clusterToken, func(c client.Client) (client.StatusResult, error) { return c.SetStatus("deleted", posted.ID) })
		}
		a.mu.Lock()
		a.posts[draft.Text] = acknowledged{draft.Thread, posted.ID, i%4 == 0}
		a.mu.Unlock()
		turn++
		time.Sleep(50 * time.Millisecond)
	}
}

// awaitService waits until each of some nodes has acknowledged more writes.
func (a *audience) awaitService(when string, nodes ...int) {
	a.t.Helper()
	for _, i := range nodes {
		before := a.served[i].Load()
		Eventually(a.t, fmt.Sprintf("node %d takes writes %s", i, when), func() bool { return a.served[i].Load() >= before+10 })
	}
	a.t.Logf("%s: writes are taken %s", time.Now().Format(time.TimeOnly), when)
}

// expectOnlyReads checks a node that cannot reach the stream.
func expectOnlyReads(t *testing.T, d *daemon) {
	t.Helper()
	d.awaitReadiness(t, "503 no_quorum")
	reply := Must(d.Do("POST", "/api/v1/comments", client.Draft{Thread: "story/0", Text: "refused"}))
	Equal(t, "the status of a write", reply.Status, 503)
	Equal(t, "Retry-After", reply.Header.Get("Retry-After"), "1")
	Contains(t, "the refusal", string(reply.Body), `"no_quorum"`)
	if Must(d.List("story/0", "")).Total == 0 {
		t.Error("nothing can be read")
	}
}

func TestClusterKeepsEveryAcknowledgedWriteOnceThroughEveryFailure(t *testing.T) {
	t.Parallel()
	r := startNATS(t, 3, "")
	a, cable := &audience{t: t, posts: map[string]acknowledged{}}, r.newCable()
	dirs := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	launch := func(i int) {
		a.nodes[i].Store(r.launch(fmt.Sprint("node-", i), dirs[i], "--cluster", []string{r.urls, r.urls, cable.urls}[i]))
	}
	all := func() []*daemon { return []*daemon{a.nodes[0].Load(), a.nodes[1].Load(), a.nodes[2].Load()} }
	leader := func() int {
		name := r.streamInfo().Cluster.Leader
		return slices.IndexFunc(r.servers, func(s *natsserver.Server) bool { return s.Name == name })
	}
	for i := range dirs {
		launch(i)
	}
	Equal(t, "replicas", r.streamInfo().Config.Replicas, 3)
	defer a.members.Wait()
	defer a.leaving.Store(true)
	for number := range 6 {
		a.members.Go(func() { a.member(number) })
	}
	a.awaitService("at first", 0, 1, 2)

	a.nodes[1].Load().Kill()
	a.awaitService("without a node", 0, 2)
	launch(1)
	a.awaitService("after its restart", 1)

	first := leader()
	r.servers[first].Kill()
	a.awaitService("without the stream's leader", 0, 1, 2)

	// The leader is left alone, and does not know it yet.
	second := 3 - first - leader()
	r.servers[second].Kill()
	for _, d := range all() {
		expectOnlyReads(t, d)
	}
	OK(errors.Join(r.servers[first].Start(), r.servers[second].Start()))
	a.awaitService("once the majority is back", 0, 1, 2)

	func() {
		cable.cut.Lock()
		defer cable.cut.Unlock()
		expectOnlyReads(t, a.nodes[2].Load())
		a.awaitService("while a node is cut off", 0, 1)
	}()
	a.awaitService("once it is connected again", 2)

	for i, d := range all() {
		d.Kill()
		r.servers[i].Kill()
	}
	for i := range dirs {
		launch(i)
	}
	expectOnlyReads(t, a.nodes[0].Load())
	for _, server := range r.servers {
		OK(server.Start())
	}
	a.awaitService("after everything was killed", 0, 1, 2)
	newcomer := r.node("newcomer", copyOf(t, dirs[0])) // a backup amid the writes

	a.leaving.Store(true)
	a.members.Wait()
	export := expectAlike(t, append(all(), newcomer)...)
	Equal(t, "comments stored", strings.Count(export, `"text":`), len(a.posts))
	for _, d := range all() {
		a.verify(d)
	}
	for _, d := range all() {
		OK(d.Stop())
		run("commentd", "check", "--data", d.dir).expect(t, 0, fmt.Sprintf("%d comments in 3 threads", len(a.posts)))
	}
}

// verify finds each comment that was not deleted in its thread, with its one vote, and no other.
func (a *audience) verify(d *daemon) {
	got, want := map[string]acknowledged{}, map[string]acknowledged{}
	for _, thread := range []string{"story/0", "story/1", "story/2"} {
		for _, c := range Must(d.All(thread)) {
			got[c.Text] = acknowledged{thread: thread, id: c.ID}
			Equal(a.t, "votes for "+c.Text, c.Up, 1)
		}
	}
	for text, post := range a.posts {
		if !post.deleted {
			want[text] = post
		}
	}
	Equal(a.t, "the public comments", got, want)
}
