package fold

import "unicode/utf8"

// Text is a text that has been folded once, for any number of readers.
type Text struct {
	Source string
	Chars  []Char // its visible characters
}

// Char is a folded character, which Source[Start:End] spells.
type Char struct {
	Rune       rune
	Class      Class
	Start, End int
}

// New folds a text.
func New(source string) Text { return Into(make([]Char, 0, utf8.RuneCountInString(source)), source) }

// Into is New with an empty buffer of the caller's.
func Into(chars []Char, source string) Text {
	for r, class, start, end := Next(source, 0); class != End; r, class, start, end = Next(source, end) {
		chars = append(chars, Char{r, class, start, end})
	}
	return Text{source, chars}
}

// At returns the character with an index, or one of class End after the last.
func (t Text) At(i int) Char {
	if i < len(t.Chars) {
		return t.Chars[i]
	}
	return Char{Class: End, Start: len(t.Source), End: len(t.Source)}
}

// Append appends the folded text to a buffer.
func (t Text) Append(buffer []byte) []byte {
	for _, c := range t.Chars {
		buffer = utf8.AppendRune(buffer, c.Rune)
	}
	return buffer
}

// AppendLetters is Append without spaces and signs.
func (t Text) AppendLetters(buffer []byte) []byte {
	for _, c := range t.Chars {
		if c.Class.IsLetter() {
			buffer = utf8.AppendRune(buffer, c.Rune)
		}
	}
	return buffer
}
