// Bamltest runs the test blocks of a BAML project, and turns them into Go tests. Run bamltest --help for its commands.
package main

import (
	"os"

	_ "github.com/bamltest/bamltest/bedrock"
	"github.com/bamltest/bamltest/internal/cli"
	_ "github.com/bamltest/bamltest/vertex"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
