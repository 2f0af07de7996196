package load

import (
	"context"
	"errors"
	"sync"
	"time"
)

// readyFor is the stall that an open loop has connections for from the start. Opening them in the midst of one would
// keep both sides busy, and make it longer.
const readyFor = 50 * time.Millisecond

// stint is a lane's part in one phase.
type stint struct {
	Load
	start, end time.Time

	// These are guarded by lane.mu.
	all          *meter
	actions      map[string]*meter
	firstFailure string
}

// ticket is one request of an open loop.
type ticket struct {
	stint *stint
	due   time.Time
}

// lane plays one stream through all the phases, on connections of its own.
type lane struct {
	stream  *Stream
	address Address
	stints  []*stint // one a phase
	abort   func(error)

	tickets chan ticket // unbuffered, so a send succeeds only if a worker is idle
	workers int
	working sync.WaitGroup

	mu     sync.Mutex
	idle   []*Conn // a stack, so that few are in use while the server keeps up
	recent *meter  // since the last sample
}

// connect opens connections before the clock starts. One that fails is tried again, and counted, on its first use.
func (l *lane) connect() {
	for _, s := range l.stints {
		for len(l.idle) < min(int(s.Rate*readyFor.Seconds()), l.stream.Connections) {
			conn := &Conn{Address: l.address}
			if l.idle = append(l.idle, conn); conn.connect() != nil {
				return
			}
		}
	}
}

func (l *lane) takeConn() *Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.idle) == 0 {
		return &Conn{Address: l.address}
	}
	conn := l.idle[len(l.idle)-1]
	l.idle = l.idle[:len(l.idle)-1]
	return conn
}

func (l *lane) giveBack(conn *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, conn)
}

// run returns once every request has ended.
func (l *lane) run(ctx context.Context) {
	for _, s := range l.stints {
		if s.Clients > 0 {
			l.closedLoop(ctx, s)
		} else {
			l.openLoop(ctx, s)
		}
	}
	close(l.tickets)
	l.working.Wait()
	for _, conn := range l.idle {
		conn.Close()
	}
}

// closedLoop has each client send at least once, even if a stall has taken all of a short phase.
func (l *lane) closedLoop(ctx context.Context, s *stint) {
	sleepUntil(ctx, s.start)
	var clients sync.WaitGroup
	for range s.Clients {
		clients.Go(func() {
			conn := l.takeConn()
			defer l.giveBack(conn)
			for now, more := time.Now(), true; more && ctx.Err() == nil; more = now.Before(s.end) {
				now = l.send(conn, ticket{s, now}, now)
			}
		})
	}
	clients.Wait()
}

func (l *lane) openLoop(ctx context.Context, s *stint) {
	length := s.end.Sub(s.start)
	for n := range s.scheduled(length) {
		t := ticket{s, s.start.Add(s.dueAt(n, length))}
		if !sleepUntil(ctx, t.due) {
			return
		}
		select {
		case l.tickets <- t:
		default:
			if l.workers < l.stream.Connections {
				l.workers++
				l.working.Go(func() { l.work(t) })
			} else {
				l.tickets <- t
			}
		}
	}
}

func (l *lane) work(first ticket) {
	for t, more := first, true; more; t, more = <-l.tickets {
		conn := l.takeConn()
		l.send(conn, t, time.Now())
		l.giveBack(conn)
	}
}

// send returns the time at which the request ended.
func (l *lane) send(conn *Conn, t ticket, now time.Time) time.Time {
	lag, action, err := now.Sub(t.due), "", errUnsent
	if lag < timeout {
		action, err = l.stream.Send(conn)
		now = time.Now()
	}
	_, failed := errors.AsType[Failure](err)
	if err != nil && !failed && !errors.Is(err, ErrRefused) && !errors.Is(err, errUnsent) {
		l.abort(err)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	s, latency := t.stint, now.Sub(t.due)
	l.recent.add(lag, latency, err)
	s.all.add(lag, latency, err)
	if action != "" {
		if s.actions[action] == nil {
			s.actions[action] = newMeter()
		}
		s.actions[action].add(lag, latency, err)
	}
	if failed && s.firstFailure == "" {
		s.firstFailure = err.Error()
	}
	return now
}

// takeRecent returns what has ended since the last call.
func (l *lane) takeRecent() Tally {
	fresh := newMeter()
	l.mu.Lock()
	recent := l.recent
	l.recent = fresh
	l.mu.Unlock()
	return recent.tally()
}

// sleepUntil reports whether the run goes on.
func sleepUntil(ctx context.Context, t time.Time) bool {
	for wait := time.Until(t); wait > 0 && ctx.Err() == nil; wait = time.Until(t) {
		time.Sleep(min(wait, 100*time.Millisecond))
	}
	return ctx.Err() == nil
}
