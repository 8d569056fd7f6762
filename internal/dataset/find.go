package dataset

import (
	"errors"
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
)

// Find returns, for each test that has a data file, its entry of p.DataFiles.
// The error names every data file that belongs to no test; the others are still returned.
func Find(p *project.Project) (map[*project.Test]string, error) {
	found := map[*project.Test]string{}
	var errs []error
	for _, file := range p.DataFiles {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		function, name, _ := strings.Cut(stem, ".")
		test := p.Test(function, name)
		var err error
		switch {
		case test == nil && !isDataName(p, function, name):
		case test == nil:
			err = fmt.Errorf("this data file matches no test, as there is no %s::%s%s; rename or remove it",
				function, name, diag.Suggest(stem+path.Ext(file), dataNames(p, path.Ext(file))))
		case path.Dir(shownPath(file)) != path.Dir(test.Span.File.Path):
			err = fmt.Errorf("this data file must be beside its test; move it to the folder of %s", test.Span.File.Path)
		case found[test] != "":
			err = fmt.Errorf("%s already has the data file %s; keep only one", test.ID(), shownPath(found[test]))
		default:
			found[test] = file
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", shownPath(file), err))
		}
	}
	return found, errors.Join(errs...)
}

// isDataName reports whether function.name is meant for a test. With a real function, so is F.T.csv.csv.
func isDataName(p *project.Project, function, name string) bool {
	return function != "" && name != "" && (!strings.Contains(name, ".") || p.Functions[function] != nil)
}

func dataNames(p *project.Project, ext string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, t := range p.Tests {
			if !yield(t.FunctionName + "." + t.Name + ext) {
				return
			}
		}
	}
}
