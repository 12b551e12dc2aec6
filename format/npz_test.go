package format

import (
	"archive/zip"
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The tests of the Python package read what NumPy itself writes, in every type and order.

type member struct {
	name          string
	values, shape []int
}

func npz(t *testing.T, spoil func(file []byte) []byte, members ...member) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		var file bytes.Buffer
		w, err := archive.Create(m.name + ".npy")
		if err = errors.Join(err, WriteArray(&file, m.values, m.shape)); err == nil {
			_, err = w.Write(spoil(file.Bytes()))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return &out
}

func layouts() [][]member {
	unary, potts := []int{0, 5, 2, 1, 0, 4, 6, 0}, member{"pairwise", []int{0, 1, 1, 0}, []int{2, 2}}
	return [][]member{
		{{"unary", unary, []int{2, 2, 2}}, potts, {"cost_v", []int{1, 3}, []int{1, 2}}, {"COST_H", []int{2, 9, 1, 9}, []int{2, 2}}},
		{{"unary", unary, []int{4, 2}}, potts, {"edges", []int{0, 2, 1, 1, 3, 3, 0, 1, 2, 2, 3, 1}, []int{4, 3}}},
		{
			{"sizes", []int{2, 2, 2, 2}, nil}, {"arities", []int{1, 1, 1, 1, 2, 2, 2, 2}, nil}, {"scopes", []int{0, 1, 2, 3, 0, 2, 1, 3, 0, 1, 2, 3}, nil},
			{"costs", slices.Concat(unary, []int{0, 1, 1, 0, 0, 3, 3, 0, 0, 2, 2, 0, 0, 1, 1, 0}), nil},
		},
	}
}

func TestTheLayoutsOfArraysAgree(t *testing.T) {
	for i, members := range layouts() {
		file, err := Read(npz(t, slices.Clone, members...), "m.NPZ", Options{})
		if err != nil {
			t.Fatal(err)
		}
		var saved bytes.Buffer
		if err := WriteArray(&saved, []int{0, 1, 0, 1}, file.Shape); err != nil {
			t.Fatal(err)
		}
		labels, err := ReadLabels(&saved, "labels.npy", file)
		if err != nil || file.Model.Energy(labels) != 4 || file.Model.Energy([]int{1, 0, 0, 0}) != 16 {
			t.Errorf("layout %d: the labelling %v, %v", i, labels, err)
		}
		_, err = Read(npz(t, slices.Clone, append(members, member{"weight", []int{2}, nil})...), "m.npz", Options{})
		if err == nil || !strings.Contains(err.Error(), `no use for ["weight"]`) {
			t.Errorf("layout %d: a misspelt array gives %v", i, err)
		}
	}
}

func TestDamagedArraysAreErrors(t *testing.T) {
	failures := 0
	for seed := range uint64(6000) {
		random := rand.New(rand.NewPCG(seed, 0))
		_, err := Read(npz(t, func(file []byte) []byte {
			switch at := random.IntN(len(file)); random.IntN(8) {
			case 0:
				return file[:at]
			case 1, 2:
				const likely = "0123489,()fbuUS>\x00\xff"
				file[at] = likely[random.IntN(len(likely))]
			}
			return file
		}, layouts()[seed%3]...), "m.npz", Options{MemoryLimit: 1 << 24})
		if _, is := errors.AsType[*Error](err); is {
			failures++
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if failures < 2000 {
		t.Errorf("only %d were refused", failures)
	}
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint16]float64{0: 0, 0x3c00: 1, 0xc100: -2.5, 1: 0x1p-24, 0x7bff: 65504, 0x7c00: math.Inf(1)} {
		if half(bits) != want || !math.IsNaN(half(0x7e00)) {
			t.Errorf("%#x is %v, want %v", bits, half(bits), want)
		}
	}
}
