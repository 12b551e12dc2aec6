package cli

import (
	"errors"
	"image"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/disintegration/imaging"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"taut": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "picture": picture, "flat": flat},
	})
}

// exits runs taut with the arguments after the first, which is the exit code wanted.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if failure, ok := errors.AsType[*exec.ExitError](ts.Exec("taut", args[1:]...)); ok {
		code = failure.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// await waits for a file to appear.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s never appeared", args[0])
}

// picture writes NAME of WIDTH by HEIGHT, with a texture that starts at the column FIRST.
func picture(ts *testscript.TestScript, _ bool, args []string) {
	paint(ts, args, func(x, y, first int) int { return (x + first) * (x + first + 7*y) * 37 })
}

// flat writes NAME of WIDTH by HEIGHT in one GREY.
func flat(ts *testscript.TestScript, _ bool, args []string) {
	paint(ts, args, func(_, _, grey int) int { return grey })
}

func paint(ts *testscript.TestScript, args []string, grey func(x, y, setting int) int) {
	var n [3]int
	for i := range n {
		n[i], _ = strconv.Atoi(args[1+i])
	}
	img := image.NewGray(image.Rect(0, 0, n[0], n[1]))
	for i := range img.Pix {
		img.Pix[i] = uint8(grey(i%n[0], i/n[0], n[2]))
	}
	ts.Check(imaging.Save(img, ts.MkAbs(args[0])))
}
