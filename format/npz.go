package format

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/taut-mrf/taut/internal/pages"
)

// arrays are those of a .npz file that have not been used yet. After a fault its methods
// return nil or zeros.
type arrays struct {
	unused map[string]*array
	room   int64 // bytes
	err    error
}

func readNPZ(input io.Reader, name string, options Options) (*File, error) {
	r, file := &arrays{unused: map[string]*array{}, room: options.MemoryLimit}, &File{Format: NPZ}
	if r.room == 0 {
		r.room = math.MaxInt64 - 1
	}
	r.unzip(input, name)
	names := slices.Sorted(maps.Keys(r.unused))
	var known string
	switch {
	case r.unused["sizes"] != nil:
		file.Model, known = r.factors(), "sizes, arities, scopes and costs"
	case r.unused["unary"] == nil:
		r.failf("a model needs the array unary or sizes, but the file has %q", names)
	case r.unused["edges"] != nil:
		file.Model, known = r.graph(), "unary, edges, weights, and pairwise or smooth and smooth_cap"
	default:
		file.Model, file.Shape = r.grid()
		known = "unary, weights, cost_h, cost_v, cost_z, connect, cost_dr, cost_dl, and pairwise or smooth and smooth_cap"
	}
	if len(r.unused) > 0 {
		r.failf("this kind of model has no use for %q: it takes %s", slices.Sorted(maps.Keys(r.unused)), known)
	}
	if known, ok := errors.AsType[*Error](r.err); ok {
		return nil, known
	} else if r.err != nil {
		return nil, &Error{File: name, Problem: r.err.Error()}
	}
	return file, nil
}

func (r *arrays) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *arrays) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

// reserve counts memory that is about to be used, and reports whether all is well.
func (r *arrays) reserve(bytes float64) bool {
	if bytes > min(float64(r.room), 1<<40) {
		r.failf("the model needs at least %s more than the memory limit", humanize.IBytes(uint64(min(bytes-min(float64(r.room), 1<<40), 1<<63))))
	}
	r.room -= int64(min(bytes, 1<<40))
	return r.err == nil
}

// directory reads a plain file where it lies, and anything else into memory first.
func (r *arrays) directory(input io.Reader, name string) (*zip.Reader, error) {
	if file, ok := input.(*os.File); ok {
		var magic [2]byte
		_, _ = file.ReadAt(magic[:], 0) // a pipe leaves zeros
		if info, err := file.Stat(); err == nil && string(magic[:]) == "PK" {
			return zip.NewReader(file, info.Size())
		}
	}
	plain, _ := decompress(input, name)
	whole, err := io.ReadAll(io.LimitReader(plain, r.room+1))
	if r.fail(err); !r.reserve(float64(len(whole))) {
		return nil, r.err
	}
	return zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
}

func (r *arrays) unzip(input io.Reader, name string) {
	archive, err := r.directory(input, name)
	if err != nil {
		r.failf("it is cut off, or not what numpy.savez writes: %v", err)
		return
	}
	for _, member := range archive.File {
		key := strings.TrimSuffix(strings.ToLower(member.Name), ".npy")
		// Deflate shrinks nothing by more than this.
		if r.unused[key] != nil || member.UncompressedSize64/1100 > member.CompressedSize64 {
			r.failf("the array %q comes twice, or is damaged", key)
		}
		if !r.reserve(float64(member.UncompressedSize64)) {
			return
		}
		file := pages.Make[byte](int(member.UncompressedSize64))
		stream, err := member.Open()
		if err == nil {
			if _, err = io.ReadFull(stream, file); err == nil {
				_, err = io.Copy(io.Discard, stream) // the checksum is tested at the end
			}
		}
		if err == nil {
			r.unused[key], err = parseArray(key, file)
		}
		if err != nil {
			r.failf("the array %q cannot be read: %v", key, err)
			return
		}
	}
}

// take returns an array of numbers, or nil if there is none. It must have one of the shapes, if any
// are given. In those, −1 stands for any length.
func (r *arrays) take(name string, shapes ...[]int) *array {
	a := r.unused[name]
	if delete(r.unused, name); a == nil || r.err != nil {
		return nil
	}
	fits := func(shape []int) bool {
		return slices.EqualFunc(shape, a.shape, func(wanted, length int) bool { return wanted == length || wanted < 0 })
	}
	if a.isText() {
		r.failf("%s holds text, but needs numbers", name)
	} else if len(shapes) > 0 && !slices.ContainsFunc(shapes, fits) {
		var wanted []string
		for _, shape := range shapes {
			wanted = append(wanted, strings.ReplaceAll(shapeText(shape), "-1", "any"))
		}
		r.failf("%s has the shape %s, but needs %s", name, a.shapeText(), strings.Join(wanted, " or "))
	}
	// Costs from here on would lose digits as float64.
	for i := 0; a.isWhole() && a.size == 8 && name != "costs" && r.err == nil && i < a.len(); i++ {
		if math.Abs(a.at(i)) > 1<<53 {
			r.failf("entry %d of %s is an integer past 2^53; to forbid a label, use floats and inf", i, name)
		}
	}
	if r.err != nil {
		return nil
	}
	return a
}

// need is take for an array that must be there.
func (r *arrays) need(name string, shapes ...[]int) *array {
	if r.unused[name] == nil {
		r.failf("the array %s is missing", name)
	}
	return r.take(name, shapes...)
}

// index returns an entry that must be a whole number in a range.
func (r *arrays) index(a *array, i, low, high int) int {
	x := a.at(i)
	if x != math.Trunc(x) || x < float64(low) || x > float64(high) {
		r.failf("entry %d of %s is %v, but must be a whole number from %d to %d", i, a.name, x, low, high)
		return low
	}
	return int(x)
}

// labels reads a .npy file of any shape that has an entry for each variable.
func (r *arrays) labels(file []byte, of *File) (labels []int) {
	a, err := parseArray("the labelling", file)
	if r.fail(err); err != nil {
		return nil
	}
	if a.isText() || len(a.shape) > 1 && of.Shape != nil && !slices.Equal(a.shape, of.Shape) {
		r.failf("the labelling must have numbers in the shape %s, but has the shape %s", shapeText(of.Shape), a.shapeText())
	}
	for i := 0; i < a.len() && r.err == nil; i++ {
		labels = append(labels, r.index(a, i, 0, math.MaxInt32))
	}
	r.fail(of.Model.Check(labels))
	return labels
}
