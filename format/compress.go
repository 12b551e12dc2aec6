package format

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

type compression struct {
	name, suffix string
	magics       []string
	open         func(io.Reader) (io.Reader, error)
	create       func(io.Writer) (io.WriteCloser, error) // nil if it cannot be written
}

func compressions() []compression {
	return []compression{
		{
			"gzip", ".gz", []string{"\x1f\x8b"},
			func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
			func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		},
		{
			"xz", ".xz", []string{"\xfd7zXZ"},
			func(r io.Reader) (io.Reader, error) { return xz.NewReader(&xzEnding{Reader: r}) },
			func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		},
		{
			"zstd", ".zst", []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}, // the second is pzstd's
			// With a concurrency of one the decoder holds nothing that needs closing.
			func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
			func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
		},
		{"bzip2", ".bz2", []string{"BZh"}, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }, nil},
	}
}

// xzEnding fails at an end of input that is not that of an xz stream. The decoder
// takes one between two blocks for the end of the data.
type xzEnding struct {
	io.Reader
	last [2]byte // but for padding
}

func (x *xzEnding) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, c := range data[max(0, len(data)-2):] {
		x.last = [2]byte{x.last[1], c}
	}
	if errors.Is(err, io.EOF) && string(x.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// compressionOf returns the compression that a name's suffix stands for, or nil.
func compressionOf(name string) *compression {
	for _, c := range compressions() {
		if suffix := strings.ToLower(filepath.Ext(name)); suffix == c.suffix || suffix == "."+c.name {
			return &c
		}
	}
	return nil
}

func uncompressedName(name string) string {
	if compressionOf(name) != nil {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

// archive is a decompressor whose errors name the file and the cause.
type archive struct {
	file, kind string
	plain      io.Reader
	err        error
}

// decompress goes by the first bytes, since a pipe has no suffix. It returns the
// text, and the same as an archive if it was compressed.
func decompress(r io.Reader, name string) (io.Reader, *archive) {
	buffered := bufio.NewReaderSize(r, bufferSize)
	head, err := buffered.Peek(5)
	if err != nil && !errors.Is(err, io.EOF) {
		return &archive{err: err}, nil
	}
	for _, c := range compressions() {
		if slices.ContainsFunc(c.magics, func(magic string) bool { return strings.HasPrefix(string(head), magic) }) {
			a := &archive{file: name, kind: c.name}
			a.plain, err = c.open(buffered)
			a.note(err)
			return a, a
		}
	}
	return buffered, nil
}

func (a *archive) Read(p []byte) (n int, err error) {
	if a.err == nil {
		n, err = a.plain.Read(p)
		a.note(err)
	}
	return n, a.err
}

func (a *archive) note(err error) {
	if a.err = err; err != nil && err != io.EOF { //nolint:errorlint // an EOF inside another error is damage
		a.err = &Error{File: a.file, Problem: fmt.Sprintf("the %s archive is damaged or cut off: %v", a.kind, err)}
	}
}

// Compress calls write with a writer that compresses to w as the name's suffix
// says: .gz, .xz or .zst. With no such suffix, it passes w itself.
func Compress(w io.Writer, name string, write func(io.Writer) error) error {
	c := compressionOf(name)
	if c == nil {
		return write(w)
	}
	if c.create == nil {
		return fmt.Errorf("%s can be read, but not written: use .gz, .xz or .zst", c.name)
	}
	packed, err := c.create(w)
	if err != nil {
		return err
	}
	return errors.Join(write(packed), packed.Close())
}
