package batch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns a file as UTF-8, whatever byte-order mark an editor gave it.
func ReadText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

// Decode reads the JSON of a stored file, which sets the version. writer is the command that makes such files.
func Decode(path string, text []byte, into any, version *int, writer string) error {
	switch err := json.Unmarshal(text, into); {
	case *version > Version:
		return fmt.Errorf("%s has the format version %d, and needs a later taut", path, *version)
	case err != nil || *version < 1:
		return fmt.Errorf("%s was not written by taut %s", path, writer)
	}
	return nil
}

// DigestJSON returns the SHA-256 of the text as one line with no spaces, which is how taut writes it.
func DigestJSON(text []byte) string {
	var line bytes.Buffer
	if json.Compact(&line, text) == nil {
		text = append(line.Bytes(), '\n')
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
