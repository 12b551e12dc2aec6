package format

import (
	"bytes"
	"errors"
	"math"
	"testing"
)

// fuzzFormat requires that any text gives a usable model or an Error, within a
// small memory limit.
func fuzzFormat(f *testing.F, format Format, more ...string) {
	for _, seed := range append(more, samples[format], inUTF16(samples[format])) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := Read(bytes.NewReader(text), "m", Options{Format: format, MemoryLimit: 4 << 20})
		if err != nil {
			if _, positioned := errors.AsType[*Error](err); !positioned {
				t.Fatalf("%v is a %[1]T", err)
			}
			return
		}
		if energy := file.Model.Energy(make([]int, file.Model.Variables())); !(energy > math.Inf(-1)) {
			t.Errorf("the energy is %v", energy)
		}
	})
}

func FuzzUAI(f *testing.F)  { fuzzFormat(f, UAI, "BAYES 1 2 1 1 0 2 .5 1e-400") }
func FuzzLG(f *testing.F)   { fuzzFormat(f, LG) }
func FuzzWCSP(f *testing.F) { fuzzFormat(f, WCSP) }
func FuzzCFN(f *testing.F) {
	fuzzFormat(f, CFN, "{{t >-1.0} [2 a [b c]] {f {[0 a] [1 2 3 4]} {[1] 0 [b 1.5]} {[1 0] f}}}")
}
func FuzzMaxCut(f *testing.F) { fuzzFormat(f, MaxCut) }
func FuzzQPBO(f *testing.F)   { fuzzFormat(f, QPBO) }
func FuzzBiqMac(f *testing.F) { fuzzFormat(f, BiqMac) }
func FuzzQUBO(f *testing.F)   { fuzzFormat(f, QUBO) }
func FuzzCOO(f *testing.F)    { fuzzFormat(f, COO) }

func FuzzEvidence(f *testing.F) {
	f.Add([]byte("2\n1 0 0\n2 1 1 2 0"))
	model := read(f, "m.uai", small).Model
	f.Fuzz(func(t *testing.T, text []byte) {
		if evidence, err := ReadEvidence(bytes.NewReader(text), "e", model, 1); err == nil {
			if _, err := model.Given(evidence); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzLabels(f *testing.F) {
	for _, seed := range []string{"MPE 1 3 1 0 1 -BEGIN- 3 0 0 0 L", "size=tall lamp=0 n=v2", `{"labels":[1,0,1]}`, "+1 -1"} {
		f.Add([]byte(seed))
	}
	files := []*File{read(f, "m.cfn", samples[CFN]), read(f, "m.qpbo", samples[QPBO]), read(f, "m.mc", "0 0")}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, file := range files {
			if labels, err := ReadLabels(bytes.NewReader(text), "s", file); err == nil && file.Model.Check(labels) != nil {
				t.Errorf("accepted %v", labels)
			}
		}
	})
}
