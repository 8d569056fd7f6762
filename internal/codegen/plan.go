package codegen

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
)

// The go command ignores a file that starts with _ or ., and reads a last word such as _windows as a constraint.
const (
	filePrefix = "gen_"
	fileSuffix = "_baml_test.go"
	mainFile   = "gen_baml_test.go"
)

// longestStem keeps a file's name well inside what every file system allows.
const longestStem = 80

// providerPackages are linked only into the tests of projects that use their providers.
var providerPackages = [...]struct{ provider, path string }{
	{"aws-bedrock", ModulePath + "/bedrock"},
	{"vertex-ai", ModulePath + "/vertex"},
}

// A plan is the content of the generated package, before it is Go source.
type plan struct {
	source  string   // baml_src, with slashes, from the package's folder
	imports []string // of providers
	guard   string   // the name of the only Go test of a project that has none, else ""
	files   []testFile
}

// A testFile has the tests of one .baml file.
type testFile struct {
	name  string
	tests []goTest
}

type goTest struct {
	*project.Test
	goName string
}

// newPlan names the files and tests of p. taken has the names that the user's code in dir declares.
func newPlan(p *project.Project, dir string, taken map[string]bool) (*plan, error) {
	// baml_src may itself be a link, and then the path must go through it.
	source, err := filepath.Rel(realPath(dir), filepath.Join(realPath(filepath.Dir(p.Dir)), filepath.Base(p.Dir)))
	if err != nil {
		return nil, fmt.Errorf("the generated package needs a relative path to baml_src: %w", err)
	}
	plan := &plan{source: filepath.ToSlash(source)}
	providers := p.Providers()
	for _, optional := range providerPackages {
		if slices.Contains(providers, optional.provider) {
			plan.imports = append(plan.imports, optional.path)
		}
	}
	if len(p.Tests) == 0 {
		plan.guard = distinct([]string{"TestBAMLProjectHasTests"}, taken)[0]
		return plan, nil
	}

	names := make([]string, len(p.Tests))
	for i, test := range p.Tests {
		names[i] = testName(test)
	}
	byFile := map[*diag.File][]goTest{}
	for i, name := range distinct(names, taken) {
		file := p.Tests[i].Span.File
		byFile[file] = append(byFile[file], goTest{p.Tests[i], name})
	}
	stems := map[string]int{}
	for file := range byFile {
		stems[fileStem(file)]++
	}
	for _, file := range p.Files {
		if tests := byFile[file]; tests != nil {
			stem := fileStem(file)
			if stems[stem] > 1 || len(stem) > longestStem {
				digest := sha256.Sum256([]byte(file.Path))
				stem = fmt.Sprintf("%.*s__%x", longestStem, stem, digest[:6])
			}
			plan.files = append(plan.files, testFile{filePrefix + stem + fileSuffix, tests})
		}
	}
	return plan, nil
}

// testName returns TestFunction_Test. The go command does not run a test with a lower-case letter after "Test".
func testName(test *project.Test) string {
	name := identifier(test.FunctionName + "_" + test.Name)
	if 'a' <= name[0] && name[0] <= 'z' {
		return "Test_" + name
	}
	return "Test" + name
}

// fileStem is in lower case, because the go command refuses files whose names differ only in case.
func fileStem(file *diag.File) string {
	return strings.ToLower(identifier(strings.TrimSuffix(pathInSource(file), ".baml")))
}

// pathInSource returns the path of file from baml_src.
func pathInSource(file *diag.File) string {
	_, path, _ := strings.Cut(file.Path, "/")
	return path
}

// identifier returns s with an underscore for "::" and for all else but ASCII letters and digits.
func identifier(s string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ReplaceAll(s, "::", "_"))
}

// distinct adds _2, _3 and so on to names that are taken or repeated. It never takes a name that another has by right.
func distinct(names []string, taken map[string]bool) []string {
	used := make(map[string]bool, len(names)+len(taken))
	maps.Copy(used, taken)
	var clashes []int
	for i, name := range names {
		if used[name] {
			clashes = append(clashes, i)
		}
		used[name] = true
	}
	last := map[string]int{}
	for _, i := range clashes {
		name := names[i]
		for used[names[i]] {
			last[name] = max(last[name], 1) + 1
			names[i] = name + "_" + strconv.Itoa(last[name])
		}
		used[names[i]] = true
	}
	return names
}

// matches reports whether files, the generated ones by name, hold the tests and imports of the plan and no others.
func (p *plan) matches(files map[string]string) bool {
	main := files[mainFile]
	if len(files) != len(p.files)+1 || !strings.Contains(main, ".Open("+strconv.Quote(p.source)+")") ||
		strings.Contains(main, ".NoTests(") != (p.guard != "") {
		return false
	}
	for _, optional := range providerPackages {
		if strings.Contains(main, strconv.Quote(optional.path)) != slices.Contains(p.imports, optional.path) {
			return false
		}
	}
	for _, file := range p.files {
		functions := strings.Split(files[file.name], "\nfunc ")[1:]
		if !slices.EqualFunc(functions, file.tests, func(source string, test goTest) bool {
			return strings.HasPrefix(source, test.goName+"(") &&
				strings.Contains(source, strconv.Quote(test.FunctionName)+", "+strconv.Quote(test.Name)+")")
		}) {
			return false
		}
	}
	return true
}
