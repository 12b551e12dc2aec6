package format

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/taut-mrf/taut/internal/testmodel"
	"github.com/taut-mrf/taut/mrf"
)

// small has its optimum, a product of 42, at 0 0 2.
const small = `MARKOV
3
2 2 3
3
1 0
2 0 1
2 2 1
2
3 5
4
1 0 0.5 2
6
1 1 2 3 14 1
`

func read(tb testing.TB, name, text string) *File {
	tb.Helper()
	file, err := Read(strings.NewReader(text), name, Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return file
}

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestOptima(t *testing.T) {
	for _, c := range []struct {
		what, name, text string
		labels           []int
		objective        float64
	}{
		{"plain", "m.uai", small, []int{0, 0, 2}, math.Log(42)},
		{"CRLF and BOM", "M.UAI", "\ufeff" + strings.ReplaceAll(small, "\n", "\r\n"), []int{0, 0, 2}, math.Log(42)},
		{"UTF-16", "m.uai", inUTF16(small), []int{0, 0, 2}, math.Log(42)},
		{"comments", "m.uai", "# a\r" + strings.ReplaceAll(small, "\n", "# 1 2\n"), []int{0, 0, 2}, math.Log(42)},
		{"long comment", "m.uai", "#" + strings.Repeat("x ", bufferSize) + "\n" + small, []int{0, 0, 2}, math.Log(42)},
		{"tabs", "m.uai", strings.Join(strings.Fields(strings.ToLower(small)), "\t"), []int{0, 0, 2}, math.Log(42)},
		{"Bayes", "m.uai", "BAYES 2 2 2 2 1 1 2 1 0 2 .3 .7 4 1 0 4E-1 +6e-1", []int{1, 1}, math.Log(0.42)},
		{"constant and repeats", "m.uai", "MARKOV 2 2 1 3 0 1 0 1 0 1 3 2 1 2 2 5 1", []int{0, 0}, math.Log(15)},
		{"beyond float64", "m.uai", "MARKOV 1 3 1 1 0 3 1e-500 1e-400 0", []int{1}, -400 * math.Ln10},
		{"logs", "m.uai.LG", "MARKOV 1 3 1 1 0 3 -inf -2.5 -7", []int{1}, -2.5},
		{"Potts", "m.lg", "MARKOV 2 2 3 2 1 1 2 0 1 3 0 1 4 -1 -2.5", []int{0, 2}, 1.5},
		{"empty", "m.uai", "MARKOV 0 0", []int{}, 0},
	} {
		file := read(t, c.name, c.text)
		best := testmodel.Optimum(file.Model)
		if got := file.Objective(file.Model.Energy(best)); !slices.Equal(best, c.labels) || math.Abs(got-c.objective) > 1e-12 {
			t.Errorf("%s: %v at %v, want %v at %v", c.what, got, best, c.objective, c.labels)
		}
		if file.Warnings != nil {
			t.Errorf("%s: %v", c.what, file.Warnings)
		}
	}
}

func requireError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestFaultsHaveAPosition(t *testing.T) {
	change := func(from, to string) string { return strings.Replace(small, from, to, 1) }
	for want, text := range map[string]string{
		`m.uai:1: found the end of the file, but needed MARKOV`:                "",
		`m.uai:3: found "0", but needed the number of labels of variable 1`:    change("2 2 3", "2 0 3"),
		`m.uai:6: found "3", but needed a variable of factor 1`:                change("2 0 1", "2 0 3"),
		`m.uai:6: factor 1 lists variable 0 twice`:                             change("2 0 1", "2 0 0"),
		`m.uai:10: factor 1 has 5 entries, but its scope (2×2 labels) needs 4`: change("\n4\n", "\n5\n"),
		`m.uai:11: found "0,5" in the table of factor 1, but entries need a`:   change("0.5", "0,5"),
		`m.uai:11: found "NaN" in the table of factor 1, but needed a number`:  change("0.5", "NaN"),
		`m.uai:11: found "inf" in the table of factor 1, but a probability`:    change("0.5", "inf"),
		`give the file the suffix .LG`:                                         change("0.5", "-0.5"),
		`m.uai:13: found the end of the file after 5 entries of factor 2`:      change("14 1", "14"),
		`m.uai:14: found "7", but needed the end of the file`:                  small + "7",
		`m.uai:14: found "PROJECTIONS", but a PROJECTIONS section`:             small + "PROJECTIONS",
		`m.uai:70013: found "x"`:                                               change("14", strings.Repeat("\n", 70000)+"x"),
		`no word or number may be longer`:                                      change("14", strings.Repeat("1", 1e5)),
		`m.uai:1: found the end of the file, but needed the number of labels`:  "MARKOV 268435456 2",
		`m.uai:1: found the end of the file after 1 entries of factor 0`:       "MARKOV 2 16384 16384 1 2 0 1 268435456 1",
		`m.uai:1: a factor of 2 variables needs a table of 1e+10 entries`:      "MARKOV 2 99999 99999 1 2 0 1",
	} {
		_, err := Read(strings.NewReader(text), "m.uai", Options{})
		requireError(t, err, want)
	}
	_, err := Read(strings.NewReader(small), "m.txt", Options{})
	requireError(t, err, "m.txt: the name does not say")
	_, err = Read(strings.NewReader(change("0.5", "inf")), "m.txt", Options{Format: LG})
	requireError(t, err, "m.txt:11: found \"inf\"")
	_, err = Read(iotest.TimeoutReader(strings.NewReader(small)), "m.uai", Options{})
	requireError(t, err, "timeout")
}

func TestBayesTablesInTheOtherOrder(t *testing.T) {
	const text = "BAYES 2 2 3 2 1 0 2 0 1 2 0.5 0.5 6 0.1 0.2 0.2 0.8 0.7 0"
	if warnings := read(t, "m.uai", text).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "--first-fastest") {
		t.Errorf("got %q", warnings)
	}
	file, err := Read(strings.NewReader(text), "m.uai", Options{FirstFastest: true})
	if err != nil || file.Warnings != nil || math.Abs(file.Model.Energy([]int{0, 2})+math.Log(0.35)) > 1e-12 {
		t.Errorf("got %v, %v", file, err)
	}
}

func TestEntriesMatchStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	var want []float64
	for len(want) < 60000 {
		x := random.NormFloat64() * math.Pow(10, float64(random.IntN(20)-8))
		token := strconv.FormatFloat(x, "fffeg"[random.IntN(5)], random.IntN(19), 64)
		for range 1 + random.IntN(3)*random.IntN(3) {
			value, _ := strconv.ParseFloat(token, 64)
			want = append(want, 0-value)
			text.WriteString(token + []string{" ", " ", "\r\n", "#\n"}[random.IntN(4)])
			if random.IntN(3) == 0 && !strings.Contains(token, "e") {
				token += "7" // the last one is a prefix of this
			}
		}
	}
	file := read(t, "m.LG", fmt.Sprintf("MARKOV 1 %d 1 1 0 %[1]d %s", len(want), &text))
	if !slices.Equal(file.Model.TableOf(0).Costs(), want) {
		t.Error("some entries differ")
	}
}

func TestEvidenceLayouts(t *testing.T) {
	model := read(t, "m.uai", small).Model
	type seen = []mrf.Observation
	at := func(v, label int) mrf.Observation { return mrf.Observation{Variable: v, Label: label} }
	for _, c := range []struct {
		text   string
		sample int
		want   seen
		fault  string
	}{
		{text: ""}, {text: "0"}, {text: "1 0"},
		{text: "1 0 1", want: seen{at(0, 1)}},
		{text: "1\n1 0 1", want: seen{at(0, 1)}},
		{text: "\ufeff2\r\n0 0\r\n2 1\r\n", want: seen{at(0, 0), at(2, 1)}},
		{text: "2 1 1 1 1", want: seen{at(1, 1)}},
		{text: "2 1 0 0 0", want: seen{at(1, 0), at(0, 0)}},
		{text: "2\n1 0 0\n0", sample: 1, want: seen{at(0, 0)}},
		{text: "2\r1 0 0\r0\r", fault: "it holds 2 samples"},
		{text: "2\n1 0 0\n0", fault: "it holds 2 samples"},
		{text: "2\n1 0 0\n1 2 2", sample: 2, want: seen{at(2, 2)}},
		{text: "1 0 1", sample: 2, fault: "no sample 2"},
		{text: "2\n0 0\n3 0", fault: "e:3: there is no variable 3"},
		{text: "1\n0 2", fault: "e:2: variable 0 has no label 2"},
		{text: "2 2 0 2 1", fault: "observed as both 0 and 1"},
		{text: "3 2 1", fault: "found 2 numbers after the count"},
		{text: "1 0 -1", fault: `found "-1"`},
		{text: "1 0 yes", fault: `found "yes"`},
	} {
		got, err := ReadEvidence(strings.NewReader(c.text), "e", model, c.sample)
		if c.fault != "" {
			requireError(t, err, c.fault)
		} else if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %v, %v; want %v", c.text, got, err, c.want)
		}
	}
}

func TestLabellings(t *testing.T) {
	plain, named, spins := read(t, "m.uai", small), read(t, "m.cfn", samples[CFN]), read(t, "m.qpbo", "-3 0")
	var written strings.Builder
	if err := WriteLabels(&written, []int{1, 0, 1}); err != nil || written.String() != "MPE\n3 1 0 1\n" {
		t.Errorf("wrote %q, %v", &written, err)
	}
	for file, texts := range map[*File][]string{
		plain: {
			written.String(), "map 3 1 0 1", "MPE\n1\n3 1 0 1 L", "MPE 3 0 0 0\n-BEGIN-\n1\n3 1 0 1", "1 0 1", "x2=v1 x0=1 x1=0",
			inUTF16(`{"status": "optimal",` + strings.Repeat(" ", bufferSize) + `"labels": [1.0, 0, 1]}` + "\r\n"),
		},
		named: {"1 0 1", "tall 0 on", "lamp=on size=tall n=0"},
		spins: {"1 0 1", "-1 +1 -1", "-1 1 -1"},
	} {
		for _, text := range texts {
			if got, err := ReadLabels(strings.NewReader(text), "s", file); err != nil || !slices.Equal(got, []int{1, 0, 1}) {
				t.Errorf("%.60q: got %v, %v", text, got, err)
			}
		}
	}
	for text, fault := range map[string]string{
		"MMAP 1 0 1": "a MMAP task", "MPE 2 1 0": "needed the count 3", "1 0": "found 2 labels", "1 0 1\n0 0 1": "found 6 labels",
		"1\n3\n1": "s:2: variable 1 has no label 3", "1 a 1": `found "a"`, "size=1 size=0 n=0": "a second label for variable size",
		"size=1 m=0 n=0": `found the variable "m"`, `{"labels": null}`: "holds no labelling", `{"labels": [1, null, 1]}`: "holds no labelling",
		`{"labels": [1, 0]}`: "has 2 labels", `{"labels": [1, 0.5, 1]}`: "needed a whole number", "\n{\n\"labels\": [\"a\"]}": "s:3: found a JSON string", `{"labels": [1, 0, 1]}}`: "s:1: needed a JSON object", "MPE 3 1 L 0 1": "found 5 numbers", `{"labels": [1, 0,`: "needed a JSON object",
	} {
		_, err := ReadLabels(strings.NewReader(text), "s", named)
		requireError(t, err, fault)
	}
}
