package format

import (
	"fmt"
	"strconv"
)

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
	return int(s.integer64(what, int64(least), int64(most)))
}

func (s *scanner) integer64(what subject, least, most int64) int64 {
	// Most numbers are a few digits between single spaces.
	if text := s.buffer[s.next:]; len(text) > 20 && text[0] <= ' ' {
		n, end := int64(0), 1
		for ; end < 19 && text[end]-'0' <= 9; end++ {
			n = 10*n + int64(text[end]-'0')
		}
		if end > 1 && text[end] <= ' ' && least <= n && n <= most {
			s.start, s.lastLine, s.next = s.next+1, 0, s.next+end
			return n
		}
	}
	return s.parseInteger(s.token(), what, least, most)
}

func (s *scanner) parseInteger(token string, what subject, least, most int64) int64 {
	n, err := strconv.ParseInt(token, 10, 64)
	if err != nil || n < least || n > most {
		s.failf("found %s, but needed %v, a whole number from %d to %d", describe(token), what, least, most)
		return 0
	}
	return n
}
