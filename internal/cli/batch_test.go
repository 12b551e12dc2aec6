package cli

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestAKilledBatchEndsWithTheSameProofs(t *testing.T) {
	const models = 24
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	taut := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), "taut", args...)
		command.Dir = dir
		return command
	}
	for seed := range models {
		if out, err := taut("generate", "dong", "--size=12", fmt.Sprint("--seed=", seed), fmt.Sprintf("-o=%d.LG", seed)).CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	stored := func() int {
		names, _ := filepath.Glob(filepath.Join(dir, "killed", "*.json"))
		return len(names)
	}
	for stored() < models-4 {
		batch, before := taut("batch", ".", "-o", "killed", "--jobs=2"), stored()
		if err := batch.Start(); err != nil {
			t.Fatal(err)
		}
		for waited := 0; stored() == before && waited < 60000; waited++ {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		if err := batch.Process.Signal(os.Kill); batch.Wait() != nil && stored() == before {
			t.Fatal("the batch made no progress:", err)
		}
	}
	var summaries [2][][]string
	for i, folder := range []string{"killed", "undisturbed"} {
		out, err := taut("batch", ".", "-o", folder, "--csv=-").Output()
		if err == nil {
			summaries[i], err = csv.NewReader(bytes.NewReader(out)).ReadAll()
		}
		if err != nil || len(summaries[i]) != 1+models {
			t.Fatalf("%s: %v\n%s", folder, err, out)
		}
	}
	if !slices.EqualFunc(summaries[0][1:], summaries[1][1:], func(a, b []string) bool { return a[1] == "optimal" && slices.Equal(a[:3], b[:3]) }) {
		t.Errorf("the summaries differ:\n%v\n%v", summaries[0], summaries[1])
	}
}
