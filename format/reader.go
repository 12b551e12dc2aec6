package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/taut-mrf/taut/internal/pages"
	"github.com/taut-mrf/taut/mrf"
)

// MaxExpanded is the most entries of a table that a file gives in short: as a
// default with exceptions, or as a Potts weight. It is stored in full.
const MaxExpanded = 1 << 26

// What the parts of a model take up, in bytes, while it is read.
const (
	entryBytes    = 8
	variableBytes = 32
	factorBytes   = 128
)

// reader is what the readers of models share. It allocates only as the text
// supplies data, whatever the counts declare.
type reader struct {
	*scanner
	options  Options
	file     File
	reserved int64

	labels   []int // by variable
	scopes   []int // of all factors, end to end
	scopeEnd []int
	lastIn   []int32 // by variable: the last factor that held it, plus 1
}

func (r *reader) warnf(format string, args ...any) {
	r.file.Warnings = append(r.file.Warnings, r.name+": "+fmt.Sprintf(format, args...))
}

// reserve counts memory that is about to be used, and reports whether all is well.
func (r *reader) reserve(bytes int) bool {
	if r.reserved += int64(bytes); r.options.MemoryLimit > 0 && r.reserved > r.options.MemoryLimit {
		r.failf("the model so far needs %s, but the memory limit is %s",
			humanize.IBytes(uint64(r.reserved)), humanize.IBytes(uint64(r.options.MemoryLimit)))
	}
	return r.err == nil
}

// addVariable returns its argument.
func (r *reader) addVariable(labels int) int {
	r.reserve(variableBytes)
	r.labels, r.lastIn = pages.Push(r.labels, labels), pages.Push(r.lastIn, 0)
	return labels
}

// addToScope adds a variable to the next factor.
func (r *reader) addToScope(v int) {
	if r.err != nil {
		return
	}
	f := len(r.scopeEnd)
	if r.lastIn[v] == int32(f+1) {
		r.failf("factor %d lists variable %d twice", f, v)
	}
	r.lastIn[v], r.scopes = int32(f+1), pages.Push(r.scopes, v)
}

// endScope returns the scope of the next factor.
func (r *reader) endScope() []int {
	r.scopeEnd = pages.Push(r.scopeEnd, len(r.scopes))
	scope := r.scope(len(r.scopeEnd) - 1)
	r.reserve(factorBytes + 16*len(scope))
	return scope
}

// readScope reads the next factor's variables, by index.
func (r *reader) readScope(arity int) []int {
	for i := 0; i < arity && r.err == nil; i++ {
		r.addToScope(r.integer(subject{"a variable of factor %d", len(r.scopeEnd)}, 0, len(r.labels)-1))
	}
	return r.endScope()
}

func (r *reader) scope(f int) []int {
	if f == 0 {
		return r.scopes[:r.scopeEnd[0]]
	}
	return r.scopes[r.scopeEnd[f-1]:r.scopeEnd[f]]
}

// tableSize returns the entries of a table over the scope, or 0 if they are too many.
func (r *reader) tableSize(scope []int, most int) int {
	size := 1.0
	for _, v := range scope {
		size *= float64(r.labels[v])
	}
	if size > float64(most) {
		r.failf("a factor of %d variables needs a table of %.4g entries (%s labels), but the limit is %d",
			len(scope), math.Min(size, math.MaxFloat64), r.shape(scope), most)
		return 0
	}
	return int(size)
}

func (r *reader) appendShape(shape, scope []int) []int {
	for _, v := range scope {
		shape = append(shape, r.labels[v])
	}
	return shape
}

// shape words a scope's label counts.
func (r *reader) shape(scope []int) string {
	const shown = 12
	var sizes []string
	for _, v := range scope[:min(len(scope), shown)] {
		sizes = append(sizes, strconv.Itoa(r.labels[v]))
	}
	if len(scope) > shown {
		sizes = append(sizes, "...")
	} else if len(scope) == 0 {
		return "no"
	}
	return strings.Join(sizes, "×")
}

func (r *reader) build(b *mrf.Builder) {
	if r.err != nil {
		return
	}
	var err error
	if r.file.Model, err = b.Build(); err != nil {
		r.failAt(0, "%v", err)
	}
}

// refuseGlobal is for the keyword of a cost function that has no table.
func (r *reader) refuseGlobal(keyword string) {
	r.failf("found the global cost function %s, but only tables of costs are supported", describe(keyword))
}

const noIntervals = "found the size %d, which makes an interval variable, but those are not supported"
