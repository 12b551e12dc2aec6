package format

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/taut-mrf/taut/mrf"
)

// A list may have this many variables that no line mentions, beyond two a line.
const maxUnmentioned = 1 << 22

// termReader reads the formats that list terms "i j q" over two-label variables.
type termReader struct {
	decimalReader
	base      int // the first variable's number
	variables int
	declared  int // terms; only ever used to reserve less
	terms     []term
}

type term struct {
	i, j   int32 // from 0
	line   int32
	places int32
	digits int64
}

// tables says what a term costs, as multiples of q, for each entry of its table.
type tables struct {
	diagonal [2]int64
	pair     [4]int64
}

func binaryTables(pairFactor int64) tables {
	return tables{[2]int64{0, 1}, [4]int64{0, 0, 0, pairFactor}}
}

func spinTables(spins []int, pairFactor int64) tables {
	return tables{[2]int64{int64(spins[0]), int64(spins[1])}, [4]int64{pairFactor, -pairFactor, -pairFactor, pairFactor}}
}

func newTermReader(base *reader, firstVariable int) *termReader {
	return &termReader{decimalReader: decimalReader{reader: base}, base: firstVariable, declared: mrf.MaxCount}
}

func readMaxCut(base *reader) {
	r := newTermReader(base, 1)
	r.readCounted(0)
	if i := slices.IndexFunc(r.terms, func(t term) bool { return t.i == t.j }); i >= 0 {
		r.failAt(int(r.terms[i].line), "found an edge from vertex %d to itself, which a max-cut graph cannot have; "+
			"if this is a QUBO, name its format: biqmac or qpbo", r.terms[i].i+1)
	}
	r.refuseRepeats()
	r.file.Maximise = true
	r.buildTerms(tables{pair: [4]int64{0, 1, 1, 0}})
}

func readBiqMac(base *reader) {
	r := newTermReader(base, 1)
	r.readCounted(0)
	r.refuseRepeats()
	r.buildTerms(binaryTables(2))
}

func readQPBO(base *reader) {
	r := newTermReader(base, 1)
	variables, terms := r.readCounted(-mrf.MaxCount)
	if r.file.Maximise = terms < 0; variables >= 0 {
		r.buildTerms(binaryTables(2))
		return
	}
	r.file.Spins = []int{+1, -1}
	r.buildTerms(spinTables(r.file.Spins, 2))
}

// readCounted reads the header "n m" and its terms, and returns n and m as written.
func (r *termReader) readCounted(least int) (variables, terms int) {
	variables = r.integer(the("the number of variables"), least, mrf.MaxCount)
	terms = r.integer(the("the number of terms"), least, mrf.MaxCount)
	r.variables = max(variables, -variables)
	count := max(terms, -terms)
	r.declared = count
	for len(r.terms) < count && r.err == nil {
		if r.peek() == 0 {
			r.failf("found the end of the file after %d terms, but the header declares %d", len(r.terms), count)
		}
		r.readTerm(r.variables)
	}
	r.expectEnd(subject{"the %d terms that the header declares", count})
	return variables, terms
}

func (r *termReader) readTerm(variables int) {
	i := r.integer(the("a variable"), r.base, r.base+variables-1)
	line := r.line()
	j := r.integer(the("a second variable"), r.base, r.base+variables-1)
	token := r.token()
	if token != "" && r.line() != line {
		r.failAt(line, "found the end of the line, but needed three numbers on it: two variables and a weight")
	}
	q := r.parseCost(token, the("a weight"))
	r.reserve(2 * factorBytes)
	if len(r.terms) == cap(r.terms) {
		r.terms = slices.Grow(r.terms, min(3*len(r.terms), max(r.declared-len(r.terms), len(r.terms)/4)))
	}
	r.terms = append(r.terms, term{int32(i - r.base), int32(j - r.base), int32(min(line, math.MaxInt32)), q.places, q.digits})
}

// readQUBO reads qbsolv's format.
func readQUBO(base *reader) {
	r := newTermReader(base, 0)
	more := func() bool {
		for c := r.peek(); c == 'c' || c == 'C'; c = r.peek() {
			r.skipLine()
		}
		return r.peek() != 0
	}
	more()
	for _, allowed := range [][]string{{"p"}, {"qubo"}, {"0", "unconstrained"}} {
		token := r.token()
		switch word := strings.ToLower(token); {
		case word == "minimize" || word == "maximize":
			r.failf("found %s, which starts another dialect of .qubo, but only qbsolv's is supported", describe(token))
		case !slices.Contains(allowed, word):
			r.failf(`found %s, but needed the header "p qubo 0 variables diagonals others"`, describe(token))
		}
	}
	r.variables = r.integer(the("the number of variables"), 0, mrf.MaxCount)
	diagonals := r.integer(the("the number of diagonal terms"), 0, mrf.MaxCount)
	others := r.integer(the("the number of other terms"), 0, mrf.MaxCount)
	r.declared = diagonals + others
	found := 0
	for more() {
		r.readTerm(r.variables)
		if t := r.terms[len(r.terms)-1]; t.i > t.j {
			r.failf("found the term %d %d, but the first variable cannot be the greater", t.i, t.j)
		} else if t.i == t.j {
			found++
		}
	}
	if found != diagonals || len(r.terms)-found != others {
		r.failf("found %d diagonal and %d other terms, but the header declares %d and %d", found, len(r.terms)-found, diagonals, others)
	}
	r.refuseRepeats()
	r.buildTerms(binaryTables(1))
}

// readCOO reads dimod's format.
func readCOO(base *reader) {
	r, vartype := newTermReader(base, 0), strings.ToLower(base.options.Vartype)
	header := regexp.MustCompile(`(?i)vartype\s*[:=]\s*(\w*)`)
	r.onComment = func(text string) {
		match := header.FindStringSubmatch(text)
		if match == nil {
			return
		}
		said := strings.ToLower(match[1])
		if said != "binary" && said != "spin" || vartype != "" && said != vartype {
			r.start, r.lastLine = r.next, 0
			r.failf("found the vartype %q, but needed %s", match[1], cmp.Or(vartype, "BINARY or SPIN"))
		}
		vartype = said
	}
	for r.peek() != 0 {
		r.readTerm(mrf.MaxCount)
		t := r.terms[len(r.terms)-1]
		r.variables = max(r.variables, int(t.i)+1, int(t.j)+1)
	}
	switch vartype {
	case "binary":
		r.buildTerms(binaryTables(1))
	case "spin":
		r.file.Spins = []int{-1, +1}
		r.buildTerms(spinTables(r.file.Spins, 1))
	default:
		r.failAt(1, `found no line "# vartype=BINARY" or "# vartype=SPIN": add one, or give --vartype`)
	}
}

// refuseRepeats is for formats that do not say what a pair means the second time.
func (r *termReader) refuseRepeats() {
	key := func(t term) int64 { return int64(min(t.i, t.j))<<32 | int64(max(t.i, t.j)) }
	keys := make([]int64, len(r.terms))
	for i, t := range r.terms {
		keys[i] = key(t)
	}
	slices.Sort(keys)
	for i := 1; i < len(keys) && r.err == nil; i++ {
		if keys[i] != keys[i-1] {
			continue
		}
		same := func(t term) bool { return key(t) == keys[i] }
		first := slices.IndexFunc(r.terms, same)
		second := r.terms[first+1+slices.IndexFunc(r.terms[first+1:], same)]
		r.failAt(int(second.line), "found the pair %d %d again, after line %d, but this format lists each pair once",
			int(second.i)+r.base, int(second.j)+r.base, r.terms[first].line)
	}
}

// Terms share a table for each of the first distinct weights, which covers models
// with ±1 or short whole weights.
const maxSharedWeights = 1 << 15

func (r *termReader) buildTerms(multiples tables) {
	if r.variables > maxUnmentioned+2*len(r.terms) {
		r.failAt(1, "found %d variables but only %d terms; at most %d variables may go unmentioned", r.variables, len(r.terms), maxUnmentioned)
	}
	r.reserve(variableBytes * r.variables)
	sign := int64(1)
	if r.file.Maximise {
		sign = -1
	}
	r.buildDecimal(func(b *costBuilder) {
		for range r.variables {
			b.AddVariable(2)
		}
		var known [2]map[decimal]mrf.TableID // by arity
		known[0], known[1] = map[decimal]mrf.TableID{}, map[decimal]mrf.TableID{}
		b.Grow(len(r.terms), 2*len(r.terms))
		for _, t := range r.terms {
			q, scope, row := decimal{t.digits, t.places}, []int{int(t.i), int(t.j)}, multiples.pair[:]
			if t.i == t.j {
				scope, row = scope[:1], multiples.diagonal[:]
			}
			shared := known[len(scope)-1]
			table, found := shared[q]
			if !found {
				var costs [4]decimal
				for i, multiple := range row {
					costs[i] = q.times(sign * multiple)
				}
				if table = b.addTable(costs[:len(row)], []int{2, 2}[:len(scope)]...); len(shared) < maxSharedWeights {
					shared[q] = table
				}
			}
			b.AddFactor(table, scope...)
		}
	})
}
