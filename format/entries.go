package format

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"github.com/taut-mrf/taut/mrf"
)

// entryReader turns the entries of UAI and LG tables into costs. Real tables
// repeat a few values, so it remembers recent ones by their text, and skips both
// the parsing and the logarithm.
type entryReader struct {
	*scanner
	logs   bool
	recent [1 << recentBits]recentEntry
}

const recentBits = 11

// recentEntry has a token of up to 16 bytes, padded with zeros.
type recentEntry struct {
	head, tail uint64
	cost       float64
}

// read fills costs with entries of the given factor, and returns how many the
// text had.
func (e *entryReader) read(costs []float64, factor int) int {
	done := 0
	for {
		if done += e.readShort(costs[done:]); done == len(costs) {
			return done
		}
		token := e.token()
		if token == "" {
			return done
		}
		cost, fault := e.cost(token)
		if fault != "" {
			e.failf("found %s in the table of factor %d, but %s", describe(token), factor, fault)
			return done
		}
		costs[done] = cost
		done++
	}
}

// spaces sets the top bit of the word's first byte that is a space or a control
// character, and perhaps of later ones.
func spaces(word uint64) uint64 {
	const ones = 0x0101010101010101
	return (word - ones*(' '+1)) &^ word & (ones * 0x80)
}

// readShort is the hot loop of read. It stops at the first token that is long,
// is not a valid entry, or lies near the end of the buffer.
func (e *entryReader) readShort(costs []float64) (done int) {
	text, next, start := e.buffer, e.next, e.start
	for done < len(costs) && next+17 <= len(text) {
		if text[next] <= ' ' {
			next++
			continue
		}
		head, tail := binary.LittleEndian.Uint64(text[next:]), binary.LittleEndian.Uint64(text[next+8:])
		var length int
		if found := spaces(head); found != 0 {
			length = bits.TrailingZeros64(found) / 8
		} else if length = 8 + bits.TrailingZeros64(spaces(tail))/8; text[next+length] > ' ' {
			break
		}
		headMask, tailMask := byteMask(length), byteMask(length-8)
		head, tail = head&headMask, tail&tailMask
		known := &e.recent[(head+tail*0xff51afd7ed558ccd)*0x9e3779b97f4a7c15>>(64-recentBits)]
		if known.head != head || known.tail != tail {
			cost, fault := e.cost(unsafe.String(&text[next], length))
			if fault != "" {
				break
			}
			*known = recentEntry{head, tail, cost}
		}
		// In a run of one value the next token's place is known in advance.
		for cost := known.cost; ; {
			costs[done], start = cost, next
			done, next = done+1, next+length+1
			if done == len(costs) || next+17 > len(text) {
				break
			}
			ahead := text[next : next+17]
			if binary.LittleEndian.Uint64(ahead)&headMask != head ||
				binary.LittleEndian.Uint64(ahead[8:])&tailMask != tail || ahead[length] > ' ' {
				break
			}
		}
	}
	if e.next = next; done > 0 {
		e.start, e.lastLine = start, 0
	}
	return done
}

// byteMask covers the first n bytes of a word.
func byteMask(n int) uint64 { return uint64(1)<<uint(8*max(n, 0)) - 1 }

// shortDecimal parses digits with an optional minus sign and point. Up to 15 are
// exact in a float64, so one division rounds as strconv does, in a third of its time.
func shortDecimal(token string) (x float64, ok bool) {
	digits := strings.TrimPrefix(token, "-")
	if len(digits) > 15 || digits == "" || digits == "." {
		return 0, false
	}
	mantissa, point := int64(0), -1
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			mantissa = 10*mantissa + int64(digit)
		} else if digits[i] == '.' && point < 0 {
			point = i
		} else {
			return 0, false
		}
	}
	if x = float64(mantissa); point >= 0 {
		x /= powersOfTen[len(digits)-1-point]
	}
	if len(digits) < len(token) {
		x = -x
	}
	return x, true
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// cost returns the cost that a token stands for, or what is wrong with it.
func (e *entryReader) cost(token string) (cost float64, fault string) {
	x, short := shortDecimal(token)
	var err error
	if !short {
		x, err = strconv.ParseFloat(token, 64)
	}
	switch {
	case err != nil && strings.Contains(token, ","):
		return 0, "entries need a decimal point, and spaces between them, not commas"
	case err != nil && !errors.Is(err, strconv.ErrRange), math.IsNaN(x):
		return 0, "needed a number"
	case e.logs && -x < mrf.MinCost:
		return 0, "a log entry must be finite, or -inf to forbid"
	case e.logs:
		return 0 - x, ""
	case x < 0:
		return 0, "a probability cannot be negative; if the entries are logs, give the file the suffix .LG"
	case x > 1e-300 && x < 1e300:
		return 0 - math.Log(x), ""
	}
	// Products this small or large leave the range of float64, but their logs do not.
	wide, _, err := big.ParseFloat(token, 0, 64, big.ToNearestEven)
	if err != nil || wide.IsInf() || wide.Sign() < 0 {
		return 0, "a probability must be finite, and not negative"
	}
	exponent := wide.MantExp(wide)
	mantissa, _ := wide.Float64()
	return -(math.Log(mantissa) + float64(exponent)*math.Ln2), ""
}
