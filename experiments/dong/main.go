// Command dong redoes Table 1 and Figures 4 to 7 of Dong et al. (2013). It prints
// the tables of docs/dong.md, and writes the figures to a folder.
//
//	go run ./experiments/dong [-instances 100] [-out FOLDER] [table1 figure5 figure6 figure7 steps]
//
// With no names it does all but steps, which is the search that chose each α.
package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"

	"github.com/taut-mrf/taut/internal/chart"
)

type experiment struct {
	instances int
	folder    string
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("dong: ", err)
	}
}

func run() error {
	var e experiment
	flag.IntVar(&e.instances, "instances", 20, "random grids for each setting; the paper has 100")
	flag.StringVar(&e.folder, "out", "figures", "write the figures to this `folder`")
	flag.Parse()
	parts := map[string]func() error{"table1": e.table1, "figure5": e.figure5, "figure6": e.figure6, "figure7": e.figure7, "steps": searchSteps}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"table1", "figure5", "figure6", "figure7"}
	}
	for _, name := range names {
		if parts[name] == nil {
			return fmt.Errorf("unknown part %q: choose among table1, figure5, figure6, figure7 and steps", name)
		}
	}
	for _, name := range names {
		if err := parts[name](); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

func (e experiment) save(name string, columns int, panels ...chart.Panel) error {
	return chart.Save(filepath.Join(e.folder, name), panels, columns)
}
