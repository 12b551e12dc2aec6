package format

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/taut-mrf/taut/mrf"
)

// Write writes the model as a MARKOV network. LG keeps float64 costs exactly, and
// UAI to within rounding. Names are not written.
func Write(w io.Writer, model *mrf.Model, format Format) error {
	if err := format.Check(); err != nil {
		return err
	}
	if model.Limit() != mrf.Forbidden {
		return fmt.Errorf("the %s format cannot hold a limit on the total", format)
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "MARKOV\n%d\n", model.Variables())
	for v := range model.Variables() {
		if v > 0 {
			fmt.Fprint(out, " ")
		}
		fmt.Fprint(out, model.Labels(v))
	}
	fmt.Fprintf(out, "\n%d\n", model.Factors())
	for f := range model.Factors() {
		fmt.Fprint(out, len(model.Scope(f)))
		for _, v := range model.Scope(f) {
			fmt.Fprintf(out, " %d", v)
		}
		fmt.Fprintln(out)
	}
	var line []byte
	for f := range model.Factors() {
		table := model.TableOf(f)
		line = append(strconv.AppendInt(line[:0], int64(table.Size()), 10), '\n')
		for i := range table.Size() {
			entry := 0 - table.Cost(i)
			if format == UAI {
				if math.Abs(entry) > 700 && !math.IsInf(entry, 0) {
					return fmt.Errorf("factor %d has the cost %v, which is out of range as a probability: write LG", f, -entry)
				}
				entry = math.Exp(entry)
			}
			line = append(strconv.AppendFloat(line, entry, 'g', -1, 64), ' ')
		}
		line[len(line)-1] = '\n'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}
