// Package gen turns the test blocks of a BAML project into a Go package. It is what "bamltest generate" runs:
//
//	output, err := gen.Generate(gen.Options{From: "baml_src"})
//	if err != nil {
//		return err
//	}
//	_, err = output.Write()
//
// The package has one parallel test, TestFunction_Test, for each function and test pair. A character that Go
// does not allow in a name becomes an underscore, and a name that is already in use gets _2, _3 and so on.
// The tests read the .baml files when they run, so only adding, renaming or removing a test needs a new package.
package gen

import (
	"cmp"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/project"
)

// Options say where the project is and where its tests go.
type Options struct {
	From string // baml_src or the folder that holds it; "" is the current folder
	Out  string // the package's folder, which may hold other Go files; "" is baml_tests beside baml_src
}

// An Output is a generated package, in memory. The same project always gives the same bytes.
type Output struct {
	Dir string // the package's folder, absolute

	files *codegen.Output
}

// Generate loads the project and returns its package. It writes nothing.
// It fails if the folder holds the package of another project.
func Generate(options Options) (*Output, error) {
	dir, err := project.Locate(cmp.Or(options.From, "."))
	if err != nil {
		return nil, err
	}
	p, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	files, err := codegen.Generate(p, options.Out)
	if err != nil {
		return nil, err
	}
	return &Output{files.Dir, files}, nil
}

// Write brings the folder up to date, and returns the sorted names of the files that it created, replaced or removed.
// It leaves unchanged files alone, and fails before it changes anything if a file that it did not write is in the way.
func (o *Output) Write() (changed []string, err error) { return o.files.Write() }

// Stale returns the sorted names of the files that [Output.Write] would change. Line endings do not count.
func (o *Output) Stale() ([]string, error) { return o.files.Stale() }
