package wordlist

import "commentd/internal/text/fold"

const (
	endingSymbols = 3
	symbolBits    = 21
)

// endings knows roughly how the entries end. It clears most texts without the automaton, each of whose steps must wait
// for memory before the next can begin.
type endings struct {
	// The coarse filter is small enough to stay in the processor's cache, and the fine one catches nearly all its mistakes.
	coarse, fine bloom
	lengths      uint // bit n is set if some ending has n symbols
}

// bloom is a Bloom filter that keeps each item within one word.
type bloom []uint64

func (b bloom) place(hash uint64) (word *uint64, mask uint64) {
	return &b[hash>>32*uint64(len(b))>>32], 1<<(hash>>26&63) | 1<<(hash>>20&63) | 1<<(hash>>14&63) | 1<<(hash>>8&63)
}

func (b bloom) add(hash uint64) {
	word, mask := b.place(hash)
	*word |= mask
}

func (b bloom) mayHave(hash uint64) bool {
	word, mask := b.place(hash)
	return *word&mask == mask
}

func mix(n uint64) uint64 { return (n ^ n>>32) * 0x9e3779b97f4a7c15 }

func hashEnding(last uint64, length int) uint64 { return mix(mix(last & (1<<(symbolBits*length) - 1))) }

func newEndings(patterns []pattern) *endings {
	e := &endings{coarse: make(bloom, len(patterns)/6+1), fine: make(bloom, len(patterns)/2+1)}
	for _, p := range patterns {
		var last uint64
		length := 0
		for _, symbol := range p.symbols {
			last, length = last<<symbolBits|uint64(symbol), min(length+1, endingSymbols)
		}
		hash := hashEnding(last, length)
		e.coarse.add(hash)
		e.fine.add(mix(hash))
		e.lengths |= 1 << length
	}
	return e
}

// mayEnd takes a reading's latest symbols, the last of them in the lowest bits.
func (e *endings) mayEnd(last uint64) bool {
	for length := 1; length <= endingSymbols; length++ {
		if e.lengths&(1<<length) == 0 {
			continue
		} else if hash := hashEnding(last, length); e.coarse.mayHave(hash) && e.fine.mayHave(mix(hash)) {
			return true
		}
	}
	return false
}

// mayMatch is false only if the text has no entry.
func (e *endings) mayMatch(text fold.Text) (may bool) {
	var inLoose, inLiteral uint64
	spell(text, &may, func(s symbol) {
		if s.in&loose != 0 {
			inLoose = inLoose<<symbolBits | uint64(s.value)
			may = may || e.mayEnd(inLoose)
		}
		if s.in&literal != 0 {
			inLiteral = inLiteral<<symbolBits | uint64(s.value)
			may = may || ((s.in != both || inLiteral != inLoose) && e.mayEnd(inLiteral))
		}
	})
	return may
}
