package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/internal/batch"
)

// readForests reads a JSON list such as [{"weight": 0.5, "edges": [[0, 1], [1, 2]]}].
func readForests(path string) ([]taut.Forest, error) {
	text, err := batch.ReadText(path)
	if err != nil {
		return nil, err
	}
	// Edges are slices here, since an array would take one of any length in silence.
	var listed []struct {
		Weight float64
		Edges  [][]*float64
	}
	if err := json.Unmarshal(text, &listed); err != nil {
		offset := int64(0)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = syntax.Offset
		} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset, err = kind.Offset, fmt.Errorf("unexpected %s", kind.Value)
		}
		return nil, fmt.Errorf(`%s:%d: %w: needed a list such as [{"weight": 1, "edges": [[0, 1], [1, 2]]}]`,
			path, 1+bytes.Count(text[:offset], []byte("\n")), err)
	}
	isIndex := func(x *float64) bool { return x != nil && *x == float64(int32(*x)) }
	forests := make([]taut.Forest, len(listed))
	for i, forest := range listed {
		if forest.Edges == nil {
			return nil, fmt.Errorf(`%s: forest %d has no "edges"`, path, i)
		}
		forests[i].Weight = forest.Weight
		for j, ends := range forest.Edges {
			if len(ends) != 2 || !isIndex(ends[0]) || !isIndex(ends[1]) {
				return nil, fmt.Errorf("%s: edge %d of forest %d needs two variables", path, j, i)
			}
			forests[i].Edges = append(forests[i].Edges, [2]int{int(*ends[0]), int(*ends[1])})
		}
	}
	if len(forests) == 0 {
		return nil, fmt.Errorf("%s: there is no forest", path)
	}
	return forests, nil
}
