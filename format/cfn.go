package format

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/mrf"
)

var cfnSyntax = newSyntax(map[class]string{space: ":,", comment: "#", bracket: "{[]}", quote: `"`, slash: "/"})

// decimalBytes is what a cost takes up while it waits for the scale to be known.
const decimalBytes = 16 + entryBytes

// nameBytes is what the names of a variable take up, beyond their text.
const nameBytes = 160

// cfnReader has a grammar of fixed depth, so it needs no limit on nesting.
type cfnReader struct {
	decimalReader
	tagged    bool
	limit     decimal
	farLimit  bool // it is above any exact model's energies
	precision int  // the bound's digits after the point

	names      []string       // by variable; "" if it has none
	variable   map[string]int // by name
	valueNames [][]string
	value      []map[string]int // by variable, then name; made on demand

	functions     []cfnFunction
	functionNames []byte // end to end; only shared tables need them
	costs         pages.Arena[decimal]
}

type cfnFunction struct {
	costs   []decimal
	shares  string // the function whose table it uses, if costs is nil
	line    int
	nameEnd int
}

func readCFN(base *reader) {
	r := &cfnReader{decimalReader: decimalReader{reader: base}, variable: map[string]int{}}
	r.syntax = cfnSyntax
	r.open("the file")
	if r.tagged = !r.atOpen(); r.tagged {
		r.tag("problem")
	}
	r.readProblem()
	r.tag("variables")
	for r.open("the variables"); r.until("the variables"); {
		r.readVariable()
	}
	r.tag("functions")
	for r.open("the functions"); r.until("the functions"); {
		r.readFunction()
	}
	if r.peek() == 0 {
		r.warnf("the file lacks its last closing bracket, but is otherwise whole")
	} else {
		r.close("the file")
	}
	r.expectEnd(the("the last closing bracket"))
	if r.places > r.precision {
		r.warnf("some costs have more decimals than the bound's %d; they are kept, where toulbar2 would drop them", r.precision)
	}
	owners := r.resolveSharing()
	r.buildDecimal(func(b *costBuilder) { r.fill(b, owners) })
}

func (r *cfnReader) atOpen() bool { c := r.peek(); return c == '{' || c == '[' }

func (r *cfnReader) open(what string) {
	if token := r.token(); token != "{" && token != "[" {
		r.failf("found %s, but needed the opening bracket of %s", describe(unquoted(token)), what)
	}
}

func (r *cfnReader) close(what string) {
	if token := r.token(); token != "}" && token != "]" {
		r.failf("found %s, but needed the closing bracket of %s", describe(unquoted(token)), what)
	}
}

// until reports whether a list goes on, and otherwise reads its closing bracket.
func (r *cfnReader) until(what string) bool {
	if c := r.peek(); c != 0 && c != '}' && c != ']' {
		return true
	}
	r.close(what)
	return false
}

func unquoted(token string) string {
	if len(token) > 2 && token[0] == '"' {
		return token[1 : len(token)-1]
	}
	return token
}

// word reads a token that is no bracket. It is valid until the scanner next moves.
func (r *cfnReader) word(what string) string {
	token := r.token()
	if token == "" || cfnSyntax[token[0]] == bracket {
		r.failf("found %s, but needed %s", describe(token), what)
		return ""
	}
	return unquoted(token)
}

func (r *cfnReader) tag(name string) {
	if !r.tagged {
		return
	}
	if token := unquoted(r.token()); !strings.EqualFold(token, name) {
		r.failf("found %s, but needed %q: the fields have a fixed order", describe(token), name)
	}
}

const badName = "found the %s %s, but a name cannot start with a digit, a sign or a point"

func isNumber(token string) bool {
	return token != "" && (token[0]-'0' <= 9 || token[0] == '-' || token[0] == '+' || token[0] == '.')
}

func (r *cfnReader) readProblem() {
	r.open("the problem")
	r.tag("name")
	r.word("the problem's name")
	r.tag("mustbe")
	bound := r.word("the bound")
	if bound == "" || bound[0] != '<' && bound[0] != '>' {
		r.failf("found %s, but needed a bound such as <100.00 to minimise, or >0 to maximise", describe(bound))
		return
	}
	r.file.Maximise, bound = bound[0] == '>', strings.TrimSpace(bound[1:])
	_, fraction, _ := strings.Cut(bound, ".")
	r.limit, r.precision = r.cost(bound), len(fraction)
	if r.rounded && r.limit.digits > 0 && r.limit.places < 0 {
		r.rounded, r.farLimit = false, true
	}
	r.close("the problem")
}

// cost returns a cost to be minimised.
func (r *cfnReader) cost(token string) decimal {
	if len(token) >= 3 && token[len(token)-1] > '9' {
		switch strings.TrimSuffix(strings.ToLower(token), "inity") {
		case "inf", "+inf":
			return forbiddenCost
		case "-inf":
			if r.file.Maximise {
				return forbiddenCost
			}
		}
	}
	cost := r.parseCost(token, the("a cost"))
	if r.file.Maximise {
		return cost.times(-1)
	}
	return cost
}

func (r *cfnReader) readVariable() {
	v, name, token := len(r.labels), "", ""
	if !r.atOpen() {
		if token = r.word("a variable"); !isNumber(token) {
			name, token = strings.Clone(token), ""
		} else if bytes.HasPrefix(bytes.TrimLeft(r.buffer[r.next:], " \t"), []byte(":")) {
			r.failf(badName, "variable", describe(token))
		}
	}
	key := name
	if name == "" {
		key = "x" + strconv.Itoa(v)
	}
	r.reserve(nameBytes + len(key))
	if _, taken := r.variable[key]; taken {
		r.failf("found a second variable named %s", describe(key))
	}
	var values []string
	if token == "" && r.atOpen() {
		values = r.readValueNames()
		r.addVariable(len(values))
	} else {
		if token == "" {
			token = r.word("the values of a variable, or their number")
		}
		if size, err := strconv.Atoi(token); err == nil && size < 0 {
			r.failf(noIntervals, size)
		}
		r.addVariable(int(r.parseInteger(token, subject{"the number of labels of variable %d", v}, 1, mrf.MaxLabels)))
	}
	r.variable[key], r.names = v, pages.Push(r.names, name)
	r.valueNames, r.value = pages.Push(r.valueNames, values), pages.Push(r.value, nil)
}

func (r *cfnReader) readValueNames() (values []string) {
	for r.open("a variable's values"); r.until("a variable's values"); {
		value := r.word("the name of a value")
		if isNumber(value) {
			r.failf(badName, "value", describe(value))
		}
		r.reserve(variableBytes + len(value))
		values = append(values, strings.Clone(value))
	}
	if len(values) == 0 || len(values) > mrf.MaxLabels {
		r.failf("found a variable with %d values, but needed 1 to %d", len(values), mrf.MaxLabels)
	}
	sorted := slices.Sorted(slices.Values(values))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			r.failf("found a second value named %s in one variable", describe(sorted[i]))
		}
	}
	return values
}

// find returns the index that a token gives: a number, or one of the names.
func (r *cfnReader) find(token string, what subject, count int, names map[string]int) int {
	if isNumber(token) {
		return int(r.parseInteger(token, what, 0, int64(count-1)))
	}
	index, known := names[token]
	if !known {
		r.failf("found the unknown name %s, but needed %v", describe(token), what)
	}
	return index
}

func (r *cfnReader) readFunction() {
	f := len(r.functions)
	if !r.atOpen() {
		name := r.word("a function")
		r.reserve(len(name))
		r.functionNames = append(r.functionNames, name...)
	}
	r.open("a function")
	r.tag("scope")
	for r.open("a scope"); r.until("a scope"); {
		r.addToScope(r.find(r.word("a variable"), subject{"a variable of factor %d", f}, len(r.labels), r.variable))
	}
	r.functions = pages.Push(r.functions, r.readBody(r.endScope()))
	r.functions[f].nameEnd = len(r.functionNames)
	r.close("a function")
}

func (r *cfnReader) readBody(scope []int) (function cfnFunction) {
	field := ""
	if r.tagged {
		fields, word := [...]string{"costs", "defaultcost", "type"}, r.word(`"costs" or "defaultcost"`)
		if i := slices.Index(fields[:], strings.ToLower(word)); i >= 0 {
			field = fields[i]
		} else {
			r.failf(`found %s, but needed "costs" or "defaultcost"`, describe(word))
		}
	}
	if r.atOpen() && (field == "" || field == "costs") {
		return cfnFunction{costs: r.readDense(scope)}
	}
	token := strings.Clone(r.word("a function's costs"))
	switch {
	case field == "defaultcost", field == "" && (isNumber(token) || strings.EqualFold(token, "inf")):
		return cfnFunction{costs: r.readSparse(scope, r.cost(token))}
	case field == "type", field == "" && r.atOpen():
		r.refuseGlobal(token)
	}
	return cfnFunction{shares: token, line: r.line()}
}

func (r *cfnReader) readDense(scope []int) []decimal {
	size := r.tableSize(scope, mrf.MaxEntries)
	costs := r.costs.Take(min(size, 1<<16))[:0]
	count := 0
	for r.open("a table"); r.until("a table"); count++ {
		if cost := r.cost(r.word("a cost")); count < size && r.reserve(decimalBytes) {
			costs = append(costs, cost)
		}
	}
	if count != size {
		hint := ""
		if count > size {
			hint = "; a decimal comma would split a cost in two"
		}
		r.failf("factor %d has %d costs, but its scope (%s labels) needs %d%s", len(r.functions), count, r.shape(scope), size, hint)
	}
	return costs
}

func (r *cfnReader) readSparse(scope []int, defaultCost decimal) []decimal {
	size := r.tableSize(scope, MaxExpanded)
	if !r.reserve(decimalBytes * size) {
		return nil
	}
	unlisted := decimal{places: math.MinInt32}
	costs := r.costs.Take(size)
	for i := range costs {
		costs[i] = unlisted
	}
	r.tag("costs")
	for r.open("a list of tuples"); r.until("a list of tuples"); {
		entry := 0
		for _, v := range scope {
			if r.value[v] == nil && r.valueNames[v] != nil {
				r.value[v] = indexOf(r.valueNames[v])
			}
			entry = entry*r.labels[v] + r.find(r.word("a label"), subject{"a label of variable %d", v}, r.labels[v], r.value[v])
		}
		if costs[entry] != unlisted {
			r.failf("factor %d lists a tuple twice", len(r.functions))
		}
		costs[entry] = r.cost(r.word("the cost of a tuple"))
	}
	for i := range costs {
		if costs[i] == unlisted {
			costs[i] = defaultCost
		}
	}
	return costs
}

func indexOf(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}
