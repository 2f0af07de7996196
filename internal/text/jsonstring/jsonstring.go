// Package jsonstring writes text as JSON strings. Looking for bytes to escape is the
// largest cost of rendering comments, so it takes them in words of eight.
package jsonstring

import "encoding/binary"

// Append appends text as a JSON string. The text must be valid UTF-8, as all stored text is.
func Append(dst []byte, text string) []byte {
	if IsPlain(text) {
		return AppendPlain(dst, text)
	}
	return append(appendEscaped(append(dst, '"'), []byte(text)), '"')
}

// AppendPlain is Append for a text that IsPlain.
func AppendPlain(dst []byte, text string) []byte {
	return append(append(append(dst, '"'), text...), '"')
}

// IsPlain reports whether a text has no quotation mark, no backslash and no character below the space.
func IsPlain(text string) bool {
	rest := []byte(text) // not a copy, since nothing changes or keeps it
	if len(rest) < 8 {
		return plainPrefix(rest) == len(rest)
	}
	marks := markSpecial(rest[len(rest)-8:])
	for ; len(rest) > 32; rest = rest[32:] {
		marks |= markSpecial(rest) | markSpecial(rest[8:]) | markSpecial(rest[16:]) | markSpecial(rest[24:])
	}
	for ; len(rest) > 8; rest = rest[8:] {
		marks |= markSpecial(rest)
	}
	return marks&highBits == 0
}

func appendEscaped(dst, text []byte) []byte {
	for {
		n := plainPrefix(text)
		if dst = append(dst, text[:n]...); n == len(text) {
			return dst
		}
		switch c := text[n]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, `\n`...)
		default:
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		text = text[n+1:]
	}
}

// plainPrefix returns how many bytes come before the first that must be escaped.
func plainPrefix(text []byte) int {
	n := 0
	for n+8 <= len(text) && markSpecial(text[n:])&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

// Each byte of a word.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// markSpecial sets some of highBits if one of the first eight bytes must be escaped.
func markSpecial(text []byte) uint64 {
	word := binary.LittleEndian.Uint64(text)
	// Subtracting sets the high bit of an ASCII byte only if that byte was smaller. Flipping
	// one bit swaps the quotation mark with the space, which puts it next to the control characters.
	return (((word ^ lowBits*('"'^' ')) - lowBits*(' '+1)) | ((word ^ lowBits*'\\') - lowBits)) &^ word
}
