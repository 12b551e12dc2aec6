package format

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// polynomial is an energy in variables x that are 0 or 1, or in spins s = 2x − 1.
// Its coefficients are in units of 10^−decimals / divisor.
type polynomial struct {
	constant int64
	linear   []int64
	pairs    []pairTerm // ascending, with i < j and no zeros
	decimals int
	divisor  int64 // 1 or 4
}

type pairTerm struct {
	i, j int32
	q    int64
}

// polynomial returns the model's energy in the variables x.
func (w *writer) polynomial() (*polynomial, error) {
	if err := w.refuseLimit(); err != nil {
		return nil, err
	}
	for v := range w.model.Variables() {
		if labels := w.model.Labels(v); labels != 2 {
			return nil, fmt.Errorf("variable %d, which has %d labels and not 2", v, labels)
		}
	}
	decimals, err := w.makeExact()
	if err != nil {
		return nil, err
	}
	p := &polynomial{linear: make([]int64, w.model.Variables()), decimals: decimals, divisor: 1}
	room := int64(mrf.MaxExact / 32) // for the sums of either form
	for f := range w.model.Factors() {
		scope, c := w.model.Scope(f), w.model.TableOf(f).ExactCosts()
		if len(scope) > 2 {
			return nil, fmt.Errorf("factor %d, which joins %d variables", f, len(scope))
		}
		if slices.Contains(c, mrf.Forbidden) {
			return nil, fmt.Errorf("the forbidden entries of factor %d", f)
		}
		if room -= max(slices.Max(c), -slices.Min(c)); room < 0 {
			return nil, errTooLarge
		}
		if p.constant += c[0]; len(scope) > 0 {
			p.linear[scope[len(scope)-1]] += c[1] - c[0]
		}
		if len(scope) == 2 {
			p.linear[scope[0]] += c[2] - c[0]
			p.pairs = append(p.pairs, pairTerm{min(scope[0], scope[1]), max(scope[0], scope[1]), c[0] - c[1] - c[2] + c[3]})
		}
	}
	slices.SortFunc(p.pairs, func(a, b pairTerm) int { return cmp.Or(cmp.Compare(a.i, b.i), cmp.Compare(a.j, b.j)) })
	merged := p.pairs[:0]
	for _, t := range p.pairs {
		if last := len(merged) - 1; last >= 0 && merged[last].i == t.i && merged[last].j == t.j {
			merged[last].q += t.q
		} else {
			merged = append(merged, t)
		}
	}
	p.pairs = slices.DeleteFunc(merged, func(t pairTerm) bool { return t.q == 0 })
	return p, nil
}

// inSpins substitutes x = (1 + s)/2.
func (p *polynomial) inSpins() *polynomial {
	s := &polynomial{4 * p.constant, make([]int64, len(p.linear)), p.pairs, p.decimals, 4}
	for v, q := range p.linear {
		s.constant, s.linear[v] = s.constant+2*q, 2*q
	}
	for _, t := range p.pairs {
		s.constant += t.q
		s.linear[t.i] += t.q
		s.linear[t.j] += t.q
	}
	return s
}

// number writes a coefficient over a further divisor of ±1 or ±2, exactly.
func (p *polynomial) number(q, divisor int64) string {
	thousandths := new(big.Int).Mul(big.NewInt(q), big.NewInt(1000/(p.divisor*divisor)))
	return strings.TrimSuffix(strings.TrimRight(placePoint(thousandths.String(), p.decimals+3), "0"), ".")
}

func (p *polynomial) diagonals() (count int) {
	for _, q := range p.linear {
		if q != 0 {
			count++
		}
	}
	return count
}

// withoutConstant returns the polynomial in x, or in spins if the format allows
// them and they suit the source or leave no constant.
func (w *writer) withoutConstant(allowSpins bool) (*polynomial, error) {
	p, err := w.polynomial()
	if err != nil {
		return nil, err
	}
	if s := p.inSpins(); allowSpins && s.constant == 0 && (w.source.Spins != nil || p.constant != 0) {
		return s, nil
	}
	if p.constant != 0 {
		return nil, fmt.Errorf("a constant, and the labelling of all zeros has the energy %s", p.number(p.constant, 1))
	}
	return p, nil
}

// printTerms prints the terms with variables from base, each over its divisor.
func (w *writer) printTerms(p *polynomial, base int, linearDivisor, pairDivisor int64) {
	for v, q := range p.linear {
		if q != 0 {
			w.printf("%d %d %s\n", v+base, v+base, p.number(q, linearDivisor))
		}
	}
	for _, t := range p.pairs {
		w.printf("%d %d %s\n", int(t.i)+base, int(t.j)+base, p.number(t.q, pairDivisor))
	}
}

// noteFlip says so if label 0 stands for the other spin in the format written.
func (w *writer) noteFlip(p *polynomial, spinOfZero int) {
	if w.keepsSpins = p.divisor == 4; w.keepsSpins && w.source.Spins != nil && w.source.Spins[0] != spinOfZero {
		w.notef("label 0 is the spin %+d in %s: labels keep their energies, so all spins flip", spinOfZero, w.format)
	}
}

func prepareMaxCut(w *writer) (func(), error) {
	p, err := w.withoutConstant(false)
	if err != nil {
		return nil, err
	}
	if p.inSpins().diagonals() > 0 {
		return nil, errors.New("an energy that changes when all labels flip")
	}
	w.maximise = true
	return func() {
		// An edge costs −w(xi + xj − 2·xi·xj).
		w.printf("%d %d\n", len(p.linear), len(p.pairs))
		clear(p.linear)
		w.printTerms(p, 1, 1, 2)
	}, nil
}

func prepareBiqMac(w *writer) (func(), error) {
	p, err := w.withoutConstant(false)
	w.maximise = false
	return func() {
		w.printf("%d %d\n", len(p.linear), p.diagonals()+len(p.pairs))
		w.printTerms(p, 1, 1, 2)
	}, err
}

func prepareQPBO(w *writer) (func(), error) {
	p, err := w.withoutConstant(true)
	if err != nil {
		return nil, err
	}
	terms, spin := int64(p.diagonals()+len(p.pairs)), int64(1)
	if p.divisor == 4 {
		spin = -1 // which marks the count, and here label 0 is +1
	}
	w.noteFlip(p, +1)
	w.maximise = w.maximise && terms > 0
	return func() {
		w.printf("%d %d\n", spin*int64(len(p.linear)), w.sign()*terms)
		w.printTerms(p, 1, spin*w.sign(), 2*w.sign())
	}, nil
}

func prepareQUBO(w *writer) (func(), error) {
	p, err := w.withoutConstant(false)
	w.maximise = false
	return func() {
		w.printf("p qubo 0 %d %d %d\n", len(p.linear), p.diagonals(), len(p.pairs))
		w.printTerms(p, 0, 1, 1)
	}, err
}

func prepareCOO(w *writer) (func(), error) {
	p, err := w.withoutConstant(true)
	if err != nil {
		return nil, err
	}
	w.noteFlip(p, -1)
	w.maximise = false
	return func() {
		w.printf("# vartype=%s\n", map[int64]string{1: "BINARY", 4: "SPIN"}[p.divisor])
		// There is no count of variables, so each must be mentioned.
		for v, q := range p.linear {
			if q == 0 {
				w.printf("%d %d 0\n", v, v)
			}
		}
		w.printTerms(p, 0, 1, 1)
	}, nil
}
