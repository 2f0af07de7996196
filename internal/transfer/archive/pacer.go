package archive

// stepsPerTurn is enough to decode and convert the rows of one INSERT, and takes less time than the server does to run it.
const stepsPerTurn = 3 * insertRows

// pacer fits work into the waits for the server. On one core, work that ran freely would keep each
// answer from being noticed, and the server would stand idle. A nil pacer never waits.
type pacer struct {
	turns chan struct{}
	steps int
}

func newPacer() *pacer { return &pacer{turns: make(chan struct{}, 1)} }

// step is called by the worker for each small piece of work.
func (p *pacer) step() {
	if p == nil {
		return
	}
	if p.steps%stepsPerTurn == 0 {
		<-p.turns
	}
	p.steps++
}

// turn lets the worker take some steps once the caller waits.
func (p *pacer) turn() {
	if p == nil {
		return
	}
	select {
	case p.turns <- struct{}{}:
	default:
	}
}

// release lets the worker finish. No turn may follow.
func (p *pacer) release() { close(p.turns) }
