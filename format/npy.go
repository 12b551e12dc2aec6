package format

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

const npyMagic = "\x93NUMPY"

// array is a NumPy array in C order and this machine's byte order. Its entries keep their own type,
// since a cost volume as float64 could be eight times as large.
type array struct {
	name  string
	shape []int
	kind  byte // NumPy's letter
	size  int  // of an entry
	data  []byte
}

var npyHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'descr': *'([<>|=])(\w)(\d*)[^']*'|'fortran_order': *(True|False)|'shape': *\(([\dL, ]*)\)`)
})

// parseArray takes over the bytes of a .npy file.
func parseArray(name string, file []byte) (*array, error) {
	if len(file) < 12 || string(file[:6]) != npyMagic {
		return nil, errors.New("it is not in NumPy's .npy format")
	}
	start, length := 10, int64(binary.LittleEndian.Uint16(file[8:]))
	if file[6] > 1 {
		start, length = 12, int64(binary.LittleEndian.Uint32(file[8:]))
	}
	end := int(min(int64(start)+length, int64(len(file))))
	fields := npyHeader().FindAllStringSubmatch(string(file[start:end]), -1)
	a, entries, swapped, fortran := &array{name: name, data: file[end:]}, 1.0, false, false
	for _, field := range fields {
		if field[2] != "" {
			a.kind, swapped = field[2][0], field[1] == map[bool]string{true: ">", false: "<"}[binary.NativeEndian.Uint16([]byte{1, 0}) == 1]
			a.size, _ = strconv.Atoi(field[3])
		}
		fortran = fortran || field[4] == "True"
		for _, text := range strings.FieldsFunc(field[5], func(r rune) bool { return r < '0' || r > '9' }) {
			length, _ := strconv.ParseInt(text, 10, 32) // which saturates
			a.shape, entries = append(a.shape, int(length)), entries*float64(length)
		}
	}
	unit := a.size
	if a.kind == 'U' {
		unit, a.size = 4, 4*a.size
	}
	switch {
	case len(fields) != 3 || !a.isText() && !slices.Contains(strings.Fields("b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8"), fmt.Sprintf("%c%d", a.kind, a.size)):
		return nil, errors.New("its entries must be booleans, integers or floats of up to 64 bits, and not objects, records or complex numbers")
	case entries*float64(a.size) != float64(len(a.data)) || a.size == 0:
		return nil, fmt.Errorf("its shape %s needs %.0f bytes, but it has %d", a.shapeText(), entries*float64(a.size), len(a.data))
	}
	if uintptr(unsafe.Pointer(unsafe.SliceData(a.data)))%8 != 0 {
		a.data = append(make([]byte, 0, max(16, len(a.data))), a.data...)
	}
	for i := 0; swapped && i < len(a.data); i += unit {
		slices.Reverse(a.data[i : i+unit])
	}
	if fortran && len(a.shape) > 1 && len(a.data) > 0 {
		a.data = transposed(make([]byte, 0, len(a.data)), a.data, a.shape, a.size, a.size)
	}
	return a, nil
}

// transposed appends in C order the entries of src, whose first axis has the given step.
func transposed(dst, src []byte, shape []int, step, size int) []byte {
	for i := range shape[0] {
		if len(shape) == 1 {
			dst = append(dst, src[i*step:][:size]...)
		} else {
			dst = transposed(dst, src[i*step:], shape[1:], step*shape[0], size)
		}
	}
	return dst
}

func (a *array) len() int { return len(a.data) / a.size }

func (a *array) isText() bool { return a.kind == 'U' || a.kind == 'S' }

func (a *array) isWhole() bool { return a.kind != 'f' }

// text returns a string of ASCII letters.
func (a *array) text() string { return string(bytes.ReplaceAll(a.data, []byte{0}, nil)) }

func (a *array) shapeText() string { return shapeText(a.shape) }

func shapeText(shape []int) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}

type entryType interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func convertEntries[From, To entryType](dst []To, data []byte, first int) {
	for i, x := range unsafe.Slice((*From)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(From(0))))[first:][:len(dst)] {
		dst[i] = To(x)
	}
}

// readEntries converts the entries from the first on.
func readEntries[T int64 | float64](dst []T, a *array, first int) []T {
	switch signed := a.kind == 'i'; {
	case a.kind == 'f' && a.size == 8:
		convertEntries[float64](dst, a.data, first)
	case a.kind == 'f' && a.size == 4:
		convertEntries[float32](dst, a.data, first)
	case a.kind == 'f':
		for i := range dst {
			dst[i] = T(half(binary.NativeEndian.Uint16(a.data[2*(first+i):])))
		}
	case a.size == 1 && signed:
		convertEntries[int8](dst, a.data, first)
	case a.size == 1:
		convertEntries[uint8](dst, a.data, first)
	case a.size == 2 && signed:
		convertEntries[int16](dst, a.data, first)
	case a.size == 2:
		convertEntries[uint16](dst, a.data, first)
	case a.size == 4 && signed:
		convertEntries[int32](dst, a.data, first)
	case a.size == 4:
		convertEntries[uint32](dst, a.data, first)
	case signed:
		convertEntries[int64](dst, a.data, first)
	default:
		convertEntries[uint64](dst, a.data, first)
	}
	return dst
}

func (a *array) at(i int) float64 {
	var entry [1]float64
	return readEntries(entry[:], a, i)[0]
}

func (a *array) floats() []float64 { return readEntries(make([]float64, a.len()), a, 0) }

// half converts a float16.
func half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	size := math.Ldexp(fraction+1024*float64(min(1, exponent)), max(1, exponent)-25)
	if exponent == 31 {
		size = math.Inf(1) * float64(1-min(1, bits&1023))
	}
	return math.Copysign(size, -float64(bits>>15)+0.5)
}

// WriteArray writes a labelling as a .npy file of int32. A nil shape means one axis.
func WriteArray(w io.Writer, labels, shape []int) error {
	if shape == nil {
		shape = []int{len(labels)}
	}
	header := fmt.Sprintf("{'descr': '<i4', 'fortran_order': False, 'shape': %s,), }", strings.TrimSuffix(shapeText(shape), ")"))
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	file := append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)
	file = slices.Grow(file, 4*len(labels))
	for _, label := range labels {
		file = binary.LittleEndian.AppendUint32(file, uint32(label))
	}
	_, err := w.Write(file)
	return err
}
