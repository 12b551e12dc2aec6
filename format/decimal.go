package format

import (
	"math"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// decimal is digits·10^−places, with no zero at the end of a fraction.
type decimal struct {
	digits int64 // mrf.Forbidden for +Inf; otherwise twice this fits too
	places int32
}

const (
	maxDigits = 4_000_000_000_000_000_000
	// maxMagnitude keeps decimals, and sums of them, within float64.
	maxMagnitude = 250
)

var forbiddenCost = decimal{digits: mrf.Forbidden}

// parseDecimal reads a number with an optional sign, point and exponent. whole is
// false if it had more digits than fit.
func parseDecimal(token string) (d decimal, whole, ok bool) {
	i, count, fraction := 0, 0, int32(0)
	if token != "" && (token[0] == '-' || token[0] == '+') {
		i++
	}
	for whole = true; i < len(token); i++ {
		digit := int64(token[i] - '0')
		if token[i] == '.' && fraction == 0 {
			fraction = 1
			continue
		}
		if digit > 9 {
			break
		}
		if count++; d.digits < maxDigits/10 {
			d.digits, d.places = 10*d.digits+digit, d.places+fraction
		} else {
			d.places, whole = d.places+fraction-1, whole && digit == 0
		}
	}
	if i < len(token) {
		exponent, err := strconv.ParseInt(token[i+1:], 10, 16)
		if token[i]|0x20 != 'e' || err != nil {
			return d, false, false
		}
		d.places -= int32(exponent)
	}
	for d.places > 0 && d.digits%10 == 0 {
		d.digits, d.places = d.digits/10, d.places-1
	}
	if count > 0 && token[0] == '-' {
		d.digits = -d.digits
	}
	return d, whole, count > 0 && d.places > -maxMagnitude
}

func (d decimal) times(factor int64) decimal { return decimal{d.digits * factor, d.places} }

// scaled returns d in units of 10^−places, which has at least its own places.
// One that does not fit becomes ±tooLarge.
func (d decimal) scaled(places int) int64 {
	n := d.digits
	for p := int(d.places); p < places && n != 0 && n != mrf.Forbidden; p++ {
		switch {
		case n > tooLarge/10:
			return tooLarge
		case n < -tooLarge/10:
			return -tooLarge
		}
		n *= 10
	}
	return n
}

const tooLarge = mrf.Forbidden - 1

func (d decimal) real() float64 {
	if d == forbiddenCost {
		return math.Inf(1)
	}
	if d.places == 0 || d.digits == 0 {
		return float64(d.digits)
	}
	var space [32]byte
	text := strconv.AppendInt(append(strconv.AppendInt(space[:0], d.digits, 10), 'e'), -int64(d.places), 10)
	x, _ := strconv.ParseFloat(string(text), 64)
	return x
}

// Decimal writes an exact cost of a model with the given decimals, in full.
func Decimal(cost int64, decimals int) string {
	return placePoint(strconv.FormatInt(cost, 10), decimals)
}

func placePoint(integer string, decimals int) string {
	if decimals == 0 {
		return integer
	}
	digits := strings.TrimPrefix(integer, "-")
	sign := integer[:len(integer)-len(digits)]
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	return sign + digits[:len(digits)-decimals] + "." + digits[len(digits)-decimals:]
}

// decimalReader reads the costs of a format that writes them in decimal.
type decimalReader struct {
	*reader
	places  int  // the most that any cost has
	rounded bool // some cost had more digits than fit
	wide    bool // some whole number is past the precision of a float64
}

func (r *decimalReader) parseCost(token string, what subject) decimal {
	d, whole, ok := parseDecimal(token)
	switch {
	case ok:
		r.places, r.rounded = max(r.places, int(d.places)), r.rounded || !whole
		r.wide = r.wide || d.places == 0 && max(d.digits, -d.digits) > 1<<53
		return d
	case strings.Contains(token, ","):
		r.failf("found %s, but needed %v, with a decimal point and no comma", describe(token), what)
	default:
		r.failf("found %s, but needed %v, a number of size below 1e%d", describe(token), what, maxMagnitude)
	}
	return decimal{}
}

// costBuilder adds decimal costs to a model of either kind.
type costBuilder struct {
	*mrf.Builder
	exact  bool
	places int
	// An entry is forbidden if it is never or more, and room above its table's least.
	never    int64
	room     uint64
	overflow bool
	integers []int64
	reals    []float64
}

func (b *costBuilder) addTable(costs []decimal, shape ...int) mrf.TableID {
	if !b.exact {
		b.reals = b.reals[:0]
		for _, cost := range costs {
			b.reals = append(b.reals, cost.real())
		}
		return b.AddTable(b.reals, shape...)
	}
	least := b.scale(costs)
	for i, cost := range b.integers {
		if cost >= b.never && uint64(cost-least) >= b.room {
			b.integers[i] = mrf.Forbidden
		} else if cost == tooLarge {
			b.overflow = true
		}
	}
	return b.AddExactTable(b.integers, shape...)
}

// scale fills b.integers, and returns the least of them.
func (b *costBuilder) scale(costs []decimal) (least int64) {
	b.integers, least = b.integers[:0], mrf.Forbidden
	for _, cost := range costs {
		n := cost.scaled(b.places)
		b.integers, least = append(b.integers, n), min(least, n)
	}
	return least
}

// buildDecimal makes the model that fill describes: an exact one if its costs fit
// in 64 bits at one scale, and otherwise one of float64 costs.
func (r *decimalReader) buildDecimal(fill func(*costBuilder)) {
	if r.err != nil {
		return
	}
	if !r.rounded && r.places <= mrf.MaxDecimals {
		b := &costBuilder{Builder: mrf.NewExactBuilder(r.places), exact: true, places: r.places, never: mrf.Forbidden}
		fill(b)
		if model, err := b.Build(); err == nil && !b.overflow {
			r.file.Model = model
			return
		}
	}
	if r.places < 12 || r.wide { // otherwise they are float64s written out, and lose nothing
		r.warnf("the costs are too large for exact 64-bit sums, so they are rounded to 16 digits")
	}
	b := &costBuilder{Builder: mrf.NewBuilder()}
	fill(b)
	r.build(b.Builder)
}
