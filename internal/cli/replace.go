package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// replaceFile gives path what write writes, or leaves it as it was. It follows
// links and keeps permissions. A device or pipe is simply written to.
func replaceFile(path string, write func(io.Writer) error) error {
	if isStream(path) {
		stream, err := openForWriting(path)
		if err != nil {
			return cannotWrite(path, err)
		}
		return cannotWrite(path, errors.Join(write(stream), stream.Close()))
	}
	draft, target, err := createDraft(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if err = errors.Join(write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to report
	}
	return cannotWrite(path, err)
}

// openForWriting empties a file, but adds to a stream, which others may write to too.
func openForWriting(path string) (*os.File, error) {
	if isStream(path) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.Create(path)
}

// checkReplaceable returns the error that replaceFile would begin with. "" is no file.
func checkReplaceable(path string) error {
	if path == "" || isStream(path) {
		return nil
	}
	draft, _, err := createDraft(path)
	if err == nil {
		err = errors.Join(draft.Close(), os.Remove(draft.Name()))
	}
	return cannotWrite(path, err)
}

// isStream reports whether path is a device, a pipe or one of our own outputs.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	stdout, err := os.Stdout.Stat()
	return !info.Mode().IsRegular() || err == nil && os.SameFile(info, stdout)
}

// createDraft creates a file that can be renamed to target, which path leads to.
func createDraft(path string) (draft *os.File, target string, err error) {
	// Opening it tells a folder, a bad name or a protected file, which only the rename would.
	existing, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	_ = existing.Close() // nothing was written
	// A chain of links ends, or the open would have failed. Its last file may not exist yet.
	target = path
	for link, err := os.Readlink(target); err == nil; link, err = os.Readlink(target) {
		if folder, _ := filepath.Split(target); !filepath.IsAbs(link) {
			link = folder + link
		}
		target = link
	}
	folder, _ := filepath.Split(target)
	if draft, err = os.OpenFile(fmt.Sprintf("%s%s%x", folder, draftPrefix, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, "", err
	}
	if info, err := os.Stat(target); err == nil {
		_ = draft.Chmod(info.Mode().Perm()) // some file systems have no permissions
	}
	return draft, target, nil
}

const draftPrefix = ".taut-"

// removeOldDrafts clears up after runs that were killed. A young draft may be another run's.
func removeOldDrafts(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // it does no harm if it stays
		}
	}
}

// cannotWrite words an error in terms of the user's path, not the draft's.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// refuseClashes returns an error if the output is one of the other files.
func refuseClashes(output string, others ...string) error {
	for _, other := range others {
		if sameFile(output, other) {
			return fmt.Errorf("writing to %s would overwrite %s, which this run also uses", output, other)
		}
	}
	return nil
}

// sameFile reports whether two paths lead to one regular file, present or to come.
func sameFile(a, b string) bool {
	if a == "" || b == "" || a == standardStream || isStream(a) {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		absoluteA, _ := filepath.Abs(a)
		absoluteB, _ := filepath.Abs(b)
		return absoluteA == absoluteB
	}
	return os.SameFile(infoA, infoB)
}
