package wordlist

const (
	endingSymbols = 3
	symbolBits    = 21
)

// endings is a Bloom filter of how the entries end. It clears most texts without the automaton, each
// of whose steps must wait for memory before the next can begin.
type endings struct {
	bits    []uint64
	lengths uint // bit n is set if some ending has n symbols
}

func newEndings(patterns []pattern) *endings {
	e := &endings{bits: make([]uint64, len(patterns)/2+1)}
	for _, p := range patterns {
		var last uint64
		length := 0
		for _, symbol := range p.symbols {
			last, length = last<<symbolBits|uint64(symbol), min(length+1, endingSymbols)
		}
		word, mask := e.place(last, length)
		*word |= mask
		e.lengths |= 1 << length
	}
	return e
}

func (e *endings) place(last uint64, length int) (word *uint64, mask uint64) {
	hash := last & (1<<(symbolBits*length) - 1) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	return &e.bits[hash>>32*uint64(len(e.bits))>>32], 1<<(hash>>26&63) | 1<<(hash>>20&63) | 1<<(hash>>14&63) | 1<<(hash>>8&63)
}

// mayEnd takes a reading's latest symbols, the last of them in the lowest bits.
func (e *endings) mayEnd(last uint64) bool {
	for length := 1; length <= endingSymbols; length++ {
		if e.lengths&(1<<length) == 0 {
			continue
		} else if word, mask := e.place(last, length); *word&mask == mask {
			return true
		}
	}
	return false
}

// mayMatch is false only if the text has no entry.
func (e *endings) mayMatch(text string) (may bool) {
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
