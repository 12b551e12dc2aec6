package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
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
	name  string
	input io.Reader
	err   error

	buffer    []byte // text read, of which buffer[next:] is not yet scanned
	next      int
	start     int // of the last token
	counted   int // lines has counted the line ends before buffer[counted]
	lines     int
	lastLine  int // of the last token, once known; else 0
	exhausted bool
}

func newScanner(r io.Reader, name string) *scanner {
	text := transform.NewReader(bufio.NewReaderSize(r, bufferSize), unicode.BOMOverride(transform.Nop))
	return &scanner{name: name, input: text, buffer: make([]byte, 0, bufferSize), lastLine: 1}
}

var newline = []byte{'\n'}

// line returns the line of the last token.
func (s *scanner) line() int {
	if s.lastLine == 0 {
		s.countLines(s.start)
		s.lastLine = 1 + s.lines
	}
	return s.lastLine
}

func (s *scanner) countLines(end int) {
	s.lines += bytes.Count(s.buffer[s.counted:end], newline)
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

// fill reads on unless the longest token fits in what is not yet scanned.
func (s *scanner) fill() {
	if s.exhausted || len(s.buffer)-s.next > maxToken {
		return
	}
	s.line() // while the last token is still in the buffer
	s.countLines(s.next)
	kept := copy(s.buffer, s.buffer[s.next:])
	read, err := io.ReadFull(s.input, s.buffer[kept:bufferSize])
	s.buffer, s.next, s.counted = s.buffer[:kept+read], 0, 0
	if s.exhausted = err != nil; s.exhausted && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.fail(err)
	}
}

// token returns the next token, which is valid until the next call, or "" at the
// end of the text.
func (s *scanner) token() string {
	for inComment := false; ; s.next++ {
		if len(s.buffer)-s.next <= maxToken {
			if s.fill(); s.next == len(s.buffer) {
				return ""
			}
		}
		c := s.buffer[s.next]
		if inComment = c == '#' || inComment && c != '\n' && c != '\r'; !inComment && c > ' ' {
			break
		}
	}
	text, length := s.buffer[s.next:], 1
	for length < len(text) && text[length] > ' ' && text[length] != '#' {
		length++
	}
	s.start, s.lastLine = s.next, 0
	s.next += length
	if length > maxToken {
		s.failf("found %s, but no word or number may be longer than %d bytes", describe(string(text)), maxToken)
		return ""
	}
	return unsafe.String(&text[0], length)
}

// describe names a token in an error.
func describe(token string) string {
	const shown = 24
	switch {
	case token == "":
		return "the end of the file"
	case len(token) > shown:
		return strconv.Quote(token[:shown]) + "..."
	}
	return strconv.Quote(token)
}

// subject says what a token should have been. It holds no more than a number, so
// that making one costs nothing unless there is an error to word.
type subject struct {
	format string
	number int // fills in format; −1 if that has no verb
}

func the(what string) subject { return subject{what, -1} }

func (w subject) String() string {
	if w.number < 0 {
		return w.format
	}
	return fmt.Sprintf(w.format, w.number)
}

// integer reads a whole number in the given range.
func (s *scanner) integer(what subject, least, most int) int {
	return s.parseInteger(s.token(), what, least, most)
}

func (s *scanner) parseInteger(token string, what subject, least, most int) int {
	n, err := strconv.Atoi(token)
	if err != nil || n < least || n > most {
		s.failf("found %s, but needed %v, a whole number from %d to %d", describe(token), what, least, most)
		return 0
	}
	return n
}

// number is a whole number, and where it stood.
type number struct{ value, line int }

// numbers reads whole numbers, from the given token up to the end of the text or
// a word, which it also returns.
func (s *scanner) numbers(token string, what subject) (found []number, word string) {
	for ; token != "" && token[0] <= '9' && token != nextSolution; token = s.token() {
		found = append(found, number{s.parseInteger(token, what, 0, math.MaxInt32), s.line()})
	}
	return found, token
}
