package cli

import (
	"os"
	"runtime/debug"

	"github.com/taut-mrf/taut"
	"github.com/taut-mrf/taut/mrf"
)

// collectEagerly keeps garbage from doubling the memory of a model that is mostly
// large tables. They hold no pointers, so collecting often costs next to nothing.
func collectEagerly(model *mrf.Model) {
	const large, perPart = 64 << 20, 4096
	if bytes := taut.Memory(model); bytes > max(large, perPart*int64(model.Variables()+model.Factors())) && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(10)
	}
}
