package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferSize = 1 << 16
	maxToken   = 1 << 11 // a float64 written out in full fits
)

// scanner splits text into tokens. After the first error it gives only empty
// tokens and zeros, so that a reader can check once per loop.
type scanner struct {
	name    string
	input   io.Reader
	err     error
	archive *archive // nil for plain text

	syntax    *syntax
	onComment func(text string) // may be nil

	buffer    []byte // text read, of which buffer[next:] is not yet scanned
	next      int
	start     int // of the last token
	counted   int // lines has counted the line ends before buffer[counted]
	lines     int
	lineEnd   []byte // LF, or CR if the text starts with no LF
	lastLine  int    // of the last token, once known; else 0
	exhausted bool
}

// class says what a byte is to the scanner.
type class uint8

const (
	word class = iota
	space
	comment // starts one, which ends with the line
	bracket // is a token by itself
	quote   // starts a token that may hold spaces
	slash   // starts a comment if doubled
)

type syntax [256]class

// newSyntax adds to a syntax in which spaces and control characters separate words.
func newSyntax(classes map[class]string) *syntax {
	var s syntax
	for c := range ' ' + 1 {
		s[c] = space
	}
	for kind, members := range classes {
		for _, c := range members {
			s[c] = kind
		}
	}
	return &s
}

var plainSyntax = newSyntax(map[class]string{comment: "#"})

func newScanner(r io.Reader, name string) *scanner {
	s := &scanner{name: name, syntax: plainSyntax, buffer: make([]byte, 0, bufferSize), lineEnd: []byte("\n"), lastLine: 1}
	var plain io.Reader
	plain, s.archive = decompress(r, name)
	s.input = transform.NewReader(plain, unicode.BOMOverride(transform.Nop))
	s.fill()
	if cr := []byte("\r"); !bytes.Contains(s.buffer, s.lineEnd) && bytes.Contains(s.buffer, cr) {
		s.lineEnd = cr
	}
	return s
}

// finish returns the first error. Damage to an archive garbles the text before
// the checksum gives it away, so after a fault in the text it reads on for a while.
func (s *scanner) finish() error {
	const patience = 1 << 26
	if s.archive != nil {
		if _, err := io.CopyN(io.Discard, s.archive, patience); s.err != nil && err != nil && !errors.Is(err, io.EOF) {
			s.err = err
		}
	}
	return s.err
}

// line returns the line of the last token.
func (s *scanner) line() int {
	if s.lastLine == 0 {
		s.countLines(s.start)
		s.lastLine = 1 + s.lines
	}
	return s.lastLine
}

func (s *scanner) countLines(end int) {
	s.lines += bytes.Count(s.buffer[s.counted:end], s.lineEnd)
	s.counted = end
}

func (s *scanner) failf(format string, args ...any) { s.failAt(s.line(), format, args...) }

func (s *scanner) failAt(line int, format string, args ...any) {
	s.fail(&Error{s.name, line, fmt.Sprintf(format, args...)})
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err, s.next, s.exhausted = err, len(s.buffer), true
	}
}

// fill drops the text that has been scanned, and reads on.
func (s *scanner) fill() {
	s.line() // while the last token is still in the buffer
	s.countLines(s.next)
	s.buffer = s.buffer[:copy(s.buffer, s.buffer[s.next:])]
	s.next, s.counted = 0, 0
	for len(s.buffer) < bufferSize && !s.exhausted {
		read, err := s.input.Read(s.buffer[len(s.buffer):bufferSize])
		s.buffer = s.buffer[:len(s.buffer)+read]
		if s.exhausted = err != nil; s.exhausted && !errors.Is(err, io.EOF) {
			s.fail(err)
		}
	}
}

// more reports whether any text is left. It reads on unless the longest token fits
// in what is not yet scanned.
func (s *scanner) more() bool {
	if !s.exhausted && len(s.buffer)-s.next <= maxToken {
		s.fill()
	}
	return s.next < len(s.buffer)
}

func (s *scanner) skipLine() {
	for s.more() && s.buffer[s.next] != '\n' && s.buffer[s.next] != '\r' {
		s.next++
	}
}

// peek returns the first byte of the next token, or 0 at the end of the text.
func (s *scanner) peek() byte {
	for s.more() {
		text := s.buffer[s.next:]
		switch kind := s.syntax[text[0]]; {
		case kind == space:
			s.next++
		case kind == comment || kind == slash && len(text) > 1 && text[1] == text[0]:
			if s.onComment != nil {
				line, _, _ := bytes.Cut(text[:min(len(text), maxToken)], s.lineEnd)
				s.onComment(string(line))
			}
			s.skipLine()
		default:
			return text[0]
		}
	}
	return 0
}

// token returns the next token, which is valid until the scanner next moves, or
// "" at the end of the text.
func (s *scanner) token() string {
	first := s.peek()
	if first == 0 {
		return ""
	}
	s.start, s.lastLine = s.next, 0
	text, length := s.buffer[s.next:], 1
	switch s.syntax[first] {
	case bracket:
	case quote:
		for length < len(text) && text[length] >= ' ' && text[length] != first {
			length++
		}
		if length == len(text) || text[length] != first {
			s.failf("found %s, but needed a closing quote on the same line", describe(string(text[:length])))
			return ""
		}
		length++
	default:
		for length < len(text) && s.syntax[text[length]] == word {
			length++
		}
	}
	s.next += length
	if length > maxToken {
		s.failf("found %s, but no word or number may be longer than %d bytes", describe(string(text)), maxToken)
		return ""
	}
	return unsafe.String(&text[0], length)
}

// rest returns the text that is not yet scanned, and the line that it starts on.
func (s *scanner) rest() (text []byte, line int) {
	s.countLines(s.next)
	for line = 1 + s.lines; s.more(); s.next = len(s.buffer) {
		text = append(text, s.buffer[s.next:]...)
	}
	return text, line
}

// expectEnd fails unless the text ends here.
func (s *scanner) expectEnd(after subject) {
	if token := s.token(); token != "" {
		s.failf("found %s, but needed the end of the file after %v", describe(token), after)
	}
}
