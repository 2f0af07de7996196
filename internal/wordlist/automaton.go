package wordlist

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	root    = 0
	noEntry = math.MaxUint32
)

// automaton is an Aho-Corasick automaton in flat arrays, which the collector need not scan. States are numbered
// breadth first, so a state's children are neighbours, in the order of their labels.
type automaton struct {
	labels   []rune // the symbol that leads to each state
	states   []state
	fromRoot []uint32 // by symbol: most steps start here, and here the children are most
}

type state struct {
	children uint32 // the first; they end where the next state's begin
	fallback uint32 // the state of the longest proper suffix
	entry    uint32 // the lowest-numbered entry that ends here, suffixes included
}

// pattern is an entry's symbols in UTF-8, which sorts as they do.
type pattern struct {
	symbols string
	entry   uint32
}

// newAutomaton uses up the patterns. With none it returns nil.
func newAutomaton(patterns []pattern) *automaton {
	if len(patterns) == 0 {
		return nil
	}
	slices.SortFunc(patterns, func(a, b pattern) int { return strings.Compare(a.symbols, b.symbols) })
	size := countStates(patterns)
	a := &automaton{labels: make([]rune, 1, size), states: make([]state, 1, size+1)}
	a.states[root].entry = noEntry

	// Each state of a level owns the patterns that pass through it, less the symbols that led there.
	level, below := [][]pattern{patterns}, [][]pattern(nil)
	for parent := uint32(root); len(level) > 0; level, below = below, level[:0] {
		for _, owned := range level {
			a.states[parent].children = uint32(len(a.states))
			for len(owned) > 0 {
				var passing []pattern
				passing, owned = a.addChild(parent, owned)
				below = append(below, passing)
			}
			if parent == root {
				a.indexRoot()
			}
			parent++
		}
	}
	a.states = append(a.states, state{children: uint32(len(a.states))})
	return a
}

// addChild adds the state for the next symbol of the first pattern. It returns the patterns that go on from
// there, and those that take another way.
func (a *automaton) addChild(parent uint32, patterns []pattern) (passing, others []pattern) {
	label, size := utf8.DecodeRuneInString(patterns[0].symbols)
	prefix := patterns[0].symbols[:size]
	child := state{fallback: root}
	if parent != root {
		child.fallback = a.step(a.states[parent].fallback, label)
	}
	child.entry = a.states[child.fallback].entry
	ended, taken := 0, 0
	for ; taken < len(patterns) && strings.HasPrefix(patterns[taken].symbols, prefix); taken++ {
		p := &patterns[taken]
		if p.symbols = p.symbols[size:]; p.symbols == "" {
			child.entry = min(child.entry, p.entry)
			ended++
		}
	}
	a.labels, a.states = append(a.labels, label), append(a.states, child)
	return patterns[ended:taken], patterns[taken:]
}

func (a *automaton) indexRoot() {
	a.fromRoot = make([]uint32, a.labels[len(a.labels)-1]+1)
	for child := 1; child < len(a.labels); child++ {
		a.fromRoot[a.labels[child]] = uint32(child)
	}
}

// countStates returns the number of different prefixes among sorted patterns.
func countStates(patterns []pattern) int {
	count, previous := 1, ""
	for _, p := range patterns {
		shared := 0
		for shared < min(len(previous), len(p.symbols)) && previous[shared] == p.symbols[shared] {
			shared++
		}
		for shared < len(p.symbols) && !utf8.RuneStart(p.symbols[shared]) {
			shared--
		}
		count += utf8.RuneCountInString(p.symbols[shared:])
		previous = p.symbols
	}
	return count
}

// step returns the state after one more symbol.
func (a *automaton) step(from uint32, label rune) uint32 {
	for ; from != root; from = a.states[from].fallback {
		first, end := a.states[from].children, a.states[from+1].children
		if i, found := slices.BinarySearch(a.labels[first:end], label); found {
			return first + uint32(i)
		}
	}
	if int(label) < len(a.fromRoot) {
		return a.fromRoot[label]
	}
	return root
}
