package format

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/taut-mrf/taut/mrf"
)

func (w *writer) printLabelCounts() {
	w.list(w.model.Variables(), " ", func(v int) string { return strconv.Itoa(w.model.Labels(v)) })
	w.printf("\n")
}

func (w *writer) printScope(f int) {
	w.printf("%d", len(w.model.Scope(f)))
	for _, v := range w.model.Scope(f) {
		w.printf(" %d", v)
	}
}

// prepareUAI also serves LG, which keeps float64 costs exactly.
func prepareUAI(w *writer) (func(), error) {
	model := w.model
	if decimals, exact := model.Exact(); exact && decimals == 0 && exactSize(model) > 1<<53 {
		return nil, errors.New("every digit of whole costs that add up past 2^53: write wcsp or cfn")
	}
	forbids, largest := false, 0.0
	for f := range model.Factors() {
		for i := range model.TableOf(f).Size() {
			if cost := model.TableOf(f).Cost(i); math.IsInf(cost, 1) {
				forbids = true
			} else if largest = max(largest, math.Abs(cost)); w.format == UAI && largest > 700 {
				return nil, fmt.Errorf("the cost %v of factor %d, which is out of range as a probability: write LG", cost, f)
			}
		}
	}
	if w.format == UAI && largest > 0 && largest < 1e-4 {
		w.notef("costs this small lose digits as probabilities: each changes by up to 2e-16, which LG avoids")
	}
	if forbids && w.format == LG {
		w.notef("forbidden entries are written as -inf, which toulbar2 misreads: for it, write uai or cfn")
	}
	w.maximise = true
	return func() {
		w.printf("MARKOV\n%d\n", model.Variables())
		w.printLabelCounts()
		w.printf("%d\n", model.Factors())
		for f := range model.Factors() {
			w.printScope(f)
			w.printf("\n")
		}
		for f := range model.Factors() {
			table := model.TableOf(f)
			w.printf("%d\n", table.Size())
			w.list(table.Size(), " ", func(i int) string {
				entry := 0 - table.Cost(i)
				if w.format == UAI {
					entry = math.Exp(entry)
				}
				return strings.ToLower(strconv.FormatFloat(entry, 'g', -1, 64))
			})
			w.printf("\n")
		}
	}, w.refuseLimit()
}

// tightLimit returns the least energy of an exact model, and a limit that forbids
// what the model's own does.
func tightLimit(model *mrf.Model) (least, limit int64, err error) {
	least, most := exactRange(model)
	if limit = min(model.ExactLimit(), mrf.AddExact(most, 1)); least == mrf.Forbidden || limit == mrf.Forbidden {
		return 0, 0, errTooLarge
	}
	return least, limit, nil
}

func prepareWCSP(w *writer) (func(), error) {
	decimals, err := w.makeExact()
	if err != nil {
		return nil, err
	}
	if decimals > 0 {
		return nil, errors.New("costs that are not whole numbers: write cfn")
	}
	model := w.model
	least, limit, err := tightLimit(model)
	if err != nil {
		return nil, err
	}
	if least < 0 {
		return nil, fmt.Errorf("negative costs, and the tables' least add up to %d: write cfn", least)
	}
	limit, w.maximise = max(limit, 0), false
	return func() {
		most := 0
		for v := range model.Variables() {
			most = max(most, model.Labels(v))
		}
		w.printf("model %d %d %d %d\n", model.Variables(), most, model.Factors()+1, limit)
		w.printLabelCounts()
		// Each table's least cost moves to one constant, so none is negative.
		w.printf("0 %d 0\n", least)
		for f := range model.Factors() {
			w.printTuples(f, limit)
		}
	}, nil
}

// printTuples prints a factor as its commonest cost, and the exceptions.
func (w *writer) printTuples(f int, limit int64) {
	table := w.model.TableOf(f)
	costs, shape := table.ExactCosts(), table.Shape()
	low, _ := tableRange(costs, mrf.Forbidden)
	written := func(cost int64) int64 {
		if cost == mrf.Forbidden {
			return limit
		}
		return min(cost-low, limit)
	}
	counts, common := map[int64]int{}, costs[0]
	for _, cost := range costs {
		if counts[cost]++; counts[cost] > counts[common] {
			common = cost
		}
	}
	w.printScope(f)
	w.printf(" %d %d\n", written(common), len(costs)-counts[common])
	labels := make([]int, len(shape))
	for entry, cost := range costs {
		if cost != common {
			for _, label := range labelsOf(entry, shape, labels) {
				w.printf("%d ", label)
			}
			w.printf("%d\n", written(cost))
		}
	}
}

// labelsOf fills labels with those that select an entry, and returns it.
func labelsOf(entry int, shape []int32, labels []int) []int {
	for axis := len(shape) - 1; axis >= 0; axis-- {
		entry, labels[axis] = entry/int(shape[axis]), entry%int(shape[axis])
	}
	return labels
}

// prepareCFN writes strict JSON. A forbidden entry gets a cost that reaches the
// bound whatever the other labels are, since toulbar2 1.1 does not read inf.
func prepareCFN(w *writer) (func(), error) {
	decimals, err := w.makeExact()
	if err != nil {
		return nil, err
	}
	model, named := w.model, w.source.Model
	least, limit, err := tightLimit(model)
	if err != nil {
		return nil, err
	}
	// toulbar2 loses the sign of a bound between −1 and 0, so keep a free one clear of that.
	if one := int64(math.Pow10(decimals)); limit != model.ExactLimit() && -one < w.sign()*limit && w.sign()*limit < 0 {
		limit = max(0, -w.sign()*one)
	}
	if max(limit, -limit, exactSize(model)) > maxDigits/4 {
		return nil, errTooLarge
	}
	w.keepsNames = namesSuitCFN(w.source)
	number := func(cost int64) string { return Decimal(w.sign()*cost, decimals) }
	return func() {
		direction := map[bool]string{false: "<", true: ">"}[w.maximise]
		w.printf("{\"problem\": {\"name\": \"model\", \"mustbe\": \"%s%s\"},\n\"variables\": {\n", direction, number(limit))
		w.list(model.Variables(), ",\n", func(v int) string {
			name, values := "x"+strconv.Itoa(v), strconv.Itoa(model.Labels(v))
			if w.keepsNames {
				if name = w.source.VariableName(v); named.LabelNames(v) != nil {
					values = `["` + strings.Join(named.LabelNames(v), `", "`) + `"]`
				}
			}
			return `"` + name + `": ` + values
		})
		w.printf("},\n\"functions\": {")
		for f := range model.Factors() {
			scope, costs := model.Scope(f), model.TableOf(f).ExactCosts()
			low, _ := tableRange(costs, mrf.Forbidden)
			never := low + max(0, limit-least)
			w.printf("%s\n", ","[:min(f, 1)])
			// toulbar2 counts the least cost of a larger table twice, so make that 0.
			moved := int64(0)
			if len(scope) > 3 && low != 0 {
				moved = low
				w.printf("\"least%d\": {\"scope\": [], \"costs\": [%s]},\n", f, number(low))
			}
			w.printf("\"f%d\": {\"scope\": [", f)
			w.list(len(scope), ", ", func(i int) string { return strconv.Itoa(int(scope[i])) })
			w.printf("], \"costs\": [")
			w.list(len(costs), ", ", func(i int) string {
				if costs[i] == mrf.Forbidden {
					return number(max(never-moved, limit))
				}
				return number(costs[i] - moved)
			})
			w.printf("]}")
		}
		w.printf("}}\n")
	}, nil
}

// namesSuitCFN reports whether all names are distinct words that are no numbers.
func namesSuitCFN(file *File) bool {
	suit := func(names []string) bool {
		for _, name := range names {
			if name == "" || isNumber(name) || len(name) >= maxToken-2 || !utf8.ValidString(name) ||
				strings.ContainsFunc(name, func(c rune) bool { return c == '\\' || c < utf8.RuneSelf && cfnSyntax[c] != word }) {
				return false
			}
		}
		return len(indexOf(names)) == len(names)
	}
	variables := make([]string, file.Model.Variables())
	for v := range variables {
		if variables[v] = file.VariableName(v); !suit(file.Model.LabelNames(v)) {
			return false
		}
	}
	return suit(variables)
}
