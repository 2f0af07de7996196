package pages

import "encoding/binary"

// AppendString appends text as a JSON string. The text must be valid UTF-8, as all stored text is.
// Escaping is the largest cost of rendering, so plain bytes are skipped eight at a time.
func AppendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for {
		n := plainPrefix(text)
		if dst = append(dst, text[:n]...); n == len(text) {
			return append(dst, '"')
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
func plainPrefix(text string) int {
	n := 0
	for n+8 <= len(text) && isPlain(text[n:n+8]) {
		n += 8
	}
	if last := len(text) - 8; last >= 0 && n > last && isPlain(text[last:]) {
		return len(text)
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

// isPlain looks at eight bytes at once.
func isPlain(eight string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	word := binary.LittleEndian.Uint64([]byte(eight))
	// Subtracting sets the high bit of an ASCII byte only if that byte was smaller.
	return ((word-ones*' ')|((word^ones*'"')-ones)|((word^ones*'\\')-ones))&^word&highs == 0
}
