package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/format"
	"github.com/taut-mrf/taut/internal/batch"
)

// The files of a split, beside its parts. The copies' names keep a batch from taking them for models.
const manifestName, modelCopy, evidenceCopy = "split.json", "model.copy", "evidence.copy"

// manifest is all that the parts of a split share.
type manifest struct {
	Version        int           `json:"version"`
	Model          string        `json:"model"`
	Digest         string        `json:"model_sha256"`
	EvidenceDigest string        `json:"evidence_sha256,omitempty"`
	Format         format.Format `json:"format"`
	FirstFastest   bool          `json:"first_fastest,omitempty"`
	Vartype        string        `json:"vartype,omitempty"`
	Sample         int           `json:"evidence_sample,omitempty"`

	Labels []int       `json:"labels"`
	Bound  *float64    `json:"bound"` // nil if it is not finite
	Shared taut.Part   `json:"shared"`
	Parts  []taut.Part `json:"parts"`

	folder, digest string
}

// partFile is all that a part's own file holds.
type partFile struct {
	Version int    `json:"version"`
	Split   string `json:"split_sha256"`
	Part    int    `json:"part"` // from 1
}

func (m *manifest) partName(i int) string {
	return fmt.Sprintf("%0*d.part", len(fmt.Sprint(len(m.Parts))), i+1)
}

func (m *manifest) partText(i int) []byte {
	text, _ := json.Marshal(partFile{m.Version, m.digest, i + 1})
	return append(text, '\n')
}

// readVersioned reads a JSON file of a split, and returns its digest.
func readVersioned(path string, into any, version *int) (digest string, err error) {
	text, err := batch.ReadText(path)
	if err != nil {
		return "", err
	}
	return batch.DigestJSON(text), batch.Decode(path, text, into, version, "split")
}

func readManifest(folder string) (m *manifest, err error) {
	m = &manifest{folder: folder}
	m.digest, err = readVersioned(filepath.Join(folder, manifestName), m, &m.Version)
	return m, err
}

func (m *manifest) evidence() string {
	if m.EvidenceDigest == "" {
		return ""
	}
	return filepath.Join(m.folder, evidenceCopy)
}

// read reads the copy of the model, as the split read the original.
func (m *manifest) read(memoryLimit int64) (*input, error) {
	in := inputFlags{
		model: filepath.Join(m.folder, modelCopy), sample: m.Sample,
		options: format.Options{Format: m.Format, FirstFastest: m.FirstFastest, Vartype: m.Vartype, MemoryLimit: memoryLimit},
	}
	in.evidence = m.evidence()
	model, err := batch.Digest(in.model)
	evidence, otherErr := batch.Digest(in.evidence)
	if err = errors.Join(err, otherErr); err != nil {
		return nil, err
	}
	if model != m.Digest || evidence != m.EvidenceDigest {
		return nil, fmt.Errorf("the model in %s has changed since the split", m.folder)
	}
	return in.read()
}

// readPart returns the whole model, and gives the solver its part and the split's labelling.
func (f *solveFlags) readPart() (*input, error) {
	if f.evidence != "" || f.noEvidence {
		return nil, fmt.Errorf("%s has the evidence of its split, and can have no other", f.model)
	}
	var own partFile
	if _, err := readVersioned(f.model, &own, &own.Version); err != nil {
		return nil, err
	}
	m, err := readManifest(filepath.Dir(f.model))
	if err != nil {
		return nil, err
	}
	if own.Split != m.digest || own.Part < 1 || own.Part > len(m.Parts) {
		return nil, fmt.Errorf("%s belongs to another split than the %s beside it", f.model, manifestName)
	}
	in, err := m.read(f.options.MemoryLimit)
	if err == nil {
		in.start, in.part = m.Labels, (&taut.Division{Shared: m.Shared, Parts: m.Parts}).Part(own.Part-1)
		in.partName = fmt.Sprintf("%d/%d", own.Part, len(m.Parts))
	}
	return in, err
}
