package study

import (
	"fmt"
	"strings"
)

// Header starts a Markdown table on stdout.
func Header(columns ...string) {
	Row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// Row prints a row of it.
func Row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
