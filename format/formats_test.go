package format

import (
	"bytes"
	"encoding/hex"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/taut-mrf/taut/internal/testmodel"
)

// samples has a file of each format that can be read.
var samples = map[Format]string{
	UAI: small,
	LG:  "MARKOV\n2\n2 3\n2\n1 1\n2 0 1\n3\n0 1 4\n-1 -2.5\n",
	WCSP: `job#7 3 3 4 30
2 3 3
0 5 0
-2 1 2 4 3
0 1 1
2 2 0
2 2 9
2 2 1 4 -1
1 0 30 1
1 2
`,
	CFN: `{"problem": {"name": "a lamp", "mustbe": "<9.000"},
"variables": {"size": ["short", "tall"], "n": 3, "lamp": ["off", "on"]},
"functions": {
"twin": {"scope": ["lamp", 0], "costs": "fit"},
"fit": {"scope": ["size", "lamp"], "costs": [2, inf, "0.125", 1e-1]},
"few": {"scope": ["n", "lamp"], "defaultcost": 1, "costs": [0, "on", -0.5, 2, 0, 0]},
"base": {"scope": [], "costs": [3]}}}
`,
	MaxCut: "3 3\n1 2 2.5\n3 2 1\n1 3 -1\n",
	QPBO:   "-2 -3\n1 1 1\n1 2 -1\n1 2 -0.5\n",
	BiqMac: "3 4\n1 1 -1\n2 1 -2\n2 2 2\n2 3 1\n",
	QUBO:   "c a comment\np qubo 0 4 2 1\n0 0 -1\nc 1 1 1\n3 3 2\n0 3 -4\n",
	COO:    "# vartype=SPIN\n0 0 1e-3\n2 0 1.\n0 2 1\n",
}

func readAs(format Format, text string) (*File, error) {
	return Read(strings.NewReader(text), "m", Options{Format: format, MemoryLimit: 64 << 20})
}

func requireOptimum(t *testing.T, format Format, text string, labels []int, objective float64) *File {
	t.Helper()
	file, err := readAs(format, text)
	if err != nil {
		t.Fatalf("%s %.70q: %v", format, text, err)
	}
	best := testmodel.Optimum(file.Model)
	if !slices.Equal(best, labels) || best != nil && math.Abs(file.Objective(file.Model.Energy(best))-objective) > 1e-12 {
		t.Fatalf("%s %.70q: the optimum is at %v, want %v at %v", format, text, best, objective, labels)
	}
	return file
}

func compressed(t *testing.T, name, text string) string {
	t.Helper()
	var packed bytes.Buffer
	if err := Compress(&packed, name, func(w io.Writer) error { _, err := io.WriteString(w, text); return err }); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	for format, want := range map[Format]struct {
		labels    []int
		objective float64
	}{
		UAI: {[]int{0, 0, 2}, math.Log(42)}, LG: {[]int{0, 2}, 1.5}, WCSP: {[]int{1, 1, 0}, 12}, CFN: {[]int{1, 0, 1}, 2.7},
		MaxCut: {[]int{0, 1, 0}, 3.5}, QPBO: {[]int{0, 1}, 4}, BiqMac: {[]int{1, 1, 0}, -3}, QUBO: {[]int{1, 0, 0, 1}, -3},
		COO: {[]int{0, 0, 1}, -2.001},
	} {
		text := samples[format]
		for _, variant := range []string{
			text, strings.TrimSpace(text), "\ufeff" + text, inUTF16(strings.ReplaceAll(text, "\n", "\r\n")),
			strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(strings.Replace(text, "a lamp", "lamp", 1), " ", "\t"),
			"# note\n\n" + strings.ReplaceAll(text, "\n", "  # 1 2 3\n\n"), strings.ToLower(text), strings.ToUpper(text),
			compressed(t, ".gz", text), compressed(t, ".XZ", inUTF16(text)), compressed(t, ".zst", text),
		} {
			if file := requireOptimum(t, format, variant, want.labels, want.objective); file.Warnings != nil {
				t.Errorf("%s: %v", format, file.Warnings)
			}
		}
	}
}

func TestSuffixes(t *testing.T) {
	for name, want := range map[string]Format{"a.UAI.LG": LG, "a.b.Wcsp.XZ": WCSP, "x.mc.bz2": MaxCut, "x.sparse.zst": BiqMac} {
		if got, err := Of(name); got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	_, err := Of("G11.txt.gz")
	requireError(t, err, "maxcut")
	_, err = Of("m.uai.query")
	requireError(t, err, "marginal MAP")
}

func TestDamagedArchives(t *testing.T) {
	bzip2, _ := hex.DecodeString("425a68393141592653591aee1c73000003d800001040003080200030cd00c1a50b0145c5dc914e142406bb871cc0")
	requireOptimum(t, MaxCut, string(bzip2), []int{1, 0}, 7)
	for _, packed := range []string{compressed(t, ".gz", samples[MaxCut]), compressed(t, ".xz", samples[MaxCut]), compressed(t, ".zst", samples[MaxCut]), string(bzip2)} {
		garbled := []byte(packed)
		garbled[len(garbled)/2] ^= 4
		_, err := readAs(MaxCut, string(garbled))
		requireError(t, err, "archive is damaged")
		for length := 6; length < len(packed); length++ {
			_, err := readAs(MaxCut, packed[:length])
			requireError(t, err, "archive is damaged")
		}
	}
}

func TestLimitsOnTheTotal(t *testing.T) {
	requireOptimum(t, WCSP, "w 1 2 2 7 2 1 0 3 0 1 0 4 0", nil, 0)
	requireOptimum(t, WCSP, "w 1 2 2 8 2 1 0 3 0 1 0 4 0", []int{0}, 7)
	requireOptimum(t, CFN, "{{t <10.0} [2] {{[0] [11 20]} {[0] [-5 -5]}}}", []int{0}, 6)
	requireOptimum(t, CFN, "{{t <-0.50} [2] {{[0] [-0.5 0]}}}", nil, 0)
	requireOptimum(t, CFN, "{{t >1} [a 2] {{[a] -inf [1 2]} // why\n}}", []int{1}, 2)

	file := requireOptimum(t, WCSP, "w 1 2 1 9223372036854775807 2 1 0 9007199254740993 1 1 9007199254740992", []int{1}, 1<<53)
	if got := file.Model.ExactEnergy([]int{0}); got != 1<<53+1 {
		t.Errorf("got %d", got)
	}
	// Costs that stand for "never" do not keep the rest from being exact.
	file = requireOptimum(t, CFN, "{{t <500000000000.000000} [2] {"+strings.Repeat("{[0] [500000000000 0.000001]}", 20)+"{[0] [1e30 0]}}}", []int{1}, 2e-5)
	if _, exact := file.Model.Exact(); !exact {
		t.Error("the model is not exact")
	}
	requireOptimum(t, MaxCut, "3 2\n1 2 0.12345678901234567891\n2 3 1e-30", []int{0, 1, 0}, 0.123456789012346)
}

func TestWarnings(t *testing.T) {
	for want, c := range map[string][2]string{
		"lacks its last closing bracket": {"cfn", "{{t <9} [2] {{[0] [1 2]}}"},
		"more decimals than":             {"cfn", "{{t <9.0} [2] {{[0] [1.25 2]}}}"},
		"table of an earlier one":        {"cfn", "{{t <9} [2 2] {f {[0] [1 2]} {[1] f}}}"},
		"another default cost":           {"wcsp", "w 2 2 2 9 2 2 -1 0 1 0 1 1 2 -1"},
		"rounded to 16 digits":           {"maxcut", "2 1 1 2 12345678901234567890123"},
	} {
		if file, err := readAs(Format(c[0]), c[1]); err != nil || len(file.Warnings) != 1 || !strings.Contains(file.Warnings[0], want) {
			t.Errorf("%s: got %v, %v", want, file, err)
		}
	}
}

func TestFaultsInEveryFormat(t *testing.T) {
	wide := "30 2 1 9 " + strings.Repeat("2 ", 30) + "30 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 0 0"
	for _, c := range []struct {
		format   Format
		from, to string // a change to the sample; all of it if from is empty
		want     string
	}{
		{WCSP, "0 1 1", "0 3 1", `m:5: found "3", but needed a label of variable 2`},
		{WCSP, "0 1 1", "0 1 1.5", `m:5: found "1.5", but needed a cost of factor 1`},
		{WCSP, "0 1 1", "0 1 -1", `m:5: found "-1", but needed a cost`},
		{WCSP, "3 4 30", "3 5 30", "m:10: found the end of the file"},
		{WCSP, "3 4 30", "3 3 30", "m:9: found \"1\", but needed the end of the file after 3 cost functions"},
		{WCSP, "2 2 1 4 -1", "2 2 1 4 -2", `m:8: found "-2"`},
		{WCSP, "2 2 1 4 -1", "2 0 1 4 -1", "m:8: factor 2 has the label counts [2 3], but needed [3 3]"},
		{WCSP, "2 2 1 4 -1", "2 2 1 -1 salldiff var 5", `m:8: found the global cost function "salldiff"`},
		{WCSP, "2 3 3\n", "2 -3 3\n", "m:2: found the size -3, which makes an interval variable"},
		{WCSP, "", "w 4 1 2 9 1 1 1 1 -4 0 1 2 3 1 0 4 0 1 2 3 2 -1", "has the default cost 2, but needed 1"},
		{WCSP, "", "w " + wide, "needs a table of 1.074e+09 entries"},
		{WCSP, "", "w 2 8000 1 9 8000 8000 2 0 1 0 0", "needs 977 MiB, but the memory limit is 64 MiB"},
		{CFN, "1e-1", "0,1", "m:5: factor 1 has 5 costs, but its scope (2×2 labels) needs 4; a decimal comma"},
		{CFN, "1e-1", "NaN", `m:5: found "NaN", but needed a cost`},
		{CFN, "1e-1", "[[1]]", `m:5: found "[", but needed a cost`},
		{CFN, `"fit"}`, `"fix"}`, `m:4: found the shared table "fix"`},
		{CFN, `"lamp", 0`, `"lamp", "n"`, "m:4: factor 0 has 2×3 labels, but needed 2×2"},
		{CFN, `"lamp", 0`, `"lamp", "x"`, `m:4: found the unknown name "x"`},
		{CFN, "2, 0, 0]", "0, 1, 0]", "m:6: factor 2 lists a tuple twice"},
		{CFN, `"n": 3`, `"size": 3`, `m:2: found a second variable named "size"`},
		{CFN, `"n": 3`, `"1": 3`, `m:2: found the variable "1", but a name cannot`},
		{CFN, `"off"`, `"on"`, `m:2: found a second value named "on"`},
		{CFN, `"off"`, `"0"`, "m:2: found the value \"0\""},
		{CFN, `"off"`, `"off`, "m:2: found"},
		{CFN, `"costs": [3]`, `"type": "salldiff", "params": {}`, `m:7: found the global cost function "salldiff"`},
		{CFN, "<9.000", "9", `m:1: found "9", but needed a bound`},
		{CFN, "]}}}", "]}", "m:7: found the end of the file, but needed the closing bracket of the functions"},
		{CFN, "", "{{t <9} [2] {{[0] clique {1}}}}", `global cost function "clique"`},
		{CFN, "", strings.Repeat("[", 1e5), `found "["`},
		{MaxCut, "2.5", "2,5", `m:2: found "2,5", but needed a weight, with a decimal point`},
		{MaxCut, "2.5", "nan", `m:2: found "nan"`},
		{MaxCut, "3 2 1", "2 1 1", "m:3: found the pair 2 1 again, after line 2"},
		{MaxCut, "3 2 1", "2 2 1", "m:3: found an edge from vertex 2 to itself"},
		{MaxCut, "3 2 1", "0 2 1", `m:3: found "0", but needed a variable, a whole number from 1 to 3`},
		{MaxCut, "3 2 1", "3 2", "m:3: found the end of the line"},
		{MaxCut, "3 3", "3 200000000", "m:4: found the end of the file after 3 terms"},
		{MaxCut, "3 3", "200000000 3", "m:1: found 200000000 variables but only 3 terms"},
		{BiqMac, "3 4", "3 3", "m:5: found \"2\", but needed the end of the file"},
		{BiqMac, "2 3 1", "1 2 1", "m:5: found the pair 1 2 again"},
		{QUBO, "0 3 -4", "3 0 -4", "m:6: found the term 3 0"},
		{QUBO, "4 2 1", "4 1 2", "found 2 diagonal and 1 other terms, but the header declares 1 and 2"},
		{QUBO, "p qubo", "MINIMIZE", "m:2: found \"MINIMIZE\", which starts another dialect"},
		{COO, "# vartype=SPIN", "", "give --vartype"},
		{COO, "SPIN", "INTEGER", `m:1: found the vartype "INTEGER"`},
		{LP, "", "End", "can be written, but not read"},
	} {
		text := c.to
		if c.from != "" {
			text = strings.Replace(samples[c.format], c.from, c.to, 1)
		}
		_, err := readAs(c.format, text)
		requireError(t, err, c.want)
	}
}
