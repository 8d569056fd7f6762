// Package codegen derives files from a project: the Go package of its tests, and a copy of it without them.
// It changes only files that start with its own header.
package codegen

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/parallel"
	"github.com/bamltest/bamltest/internal/project"
)

// defaultName names the package and its folder, unless the user has chosen otherwise.
const defaultName = "baml_tests"

// PackageDir returns the folder of p's Go package: outDir or, if that is "", baml_tests beside baml_src.
func PackageDir(p *project.Project, outDir string) string {
	return cmp.Or(outDir, filepath.Join(filepath.Dir(p.Dir), defaultName))
}

// Generate returns the Go package of p's tests for its [PackageDir], which must not hold another project's.
// It writes nothing, and runs the go command only if the folder holds Go files of the user's.
func Generate(p *project.Project, outDir string) (*Output, error) {
	folder, err := readPackageFolder(p, outDir)
	if err != nil {
		return nil, err
	}
	if other := folder.source(); other != "" && !files.Same(other, p.Dir) {
		return nil, fmt.Errorf("%s holds the tests of another project, %s; choose another folder with --out, or delete its %s*_test.go files",
			folder.dir, other, filePrefix)
	}
	user, err := readUserCode(folder)
	if err != nil {
		return nil, err
	}
	packageName, err := user.packageName(folder.dir)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(p, folder.dir, user.names)
	if err != nil {
		return nil, err
	}
	command, err := generateCommand(folder.dir)
	if err != nil {
		return nil, err
	}

	rendered := make([]File, len(plan.files)+1)
	err = parallel.Try(len(rendered), func(i int) (err error) {
		if i == 0 {
			rendered[0], err = renderMain(packageName, plan, command)
		} else {
			rendered[i], err = renderTests(packageName, plan.files[i-1])
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("generating Go code: %w", err)
	}
	return &Output{Dir: folder.dir, Files: rendered, existing: folder}, nil
}

// A State says what the folder of a generated package holds.
type State struct {
	Exists       bool // generated files
	Current      bool // they have the project's tests and imports; line numbers in comments do not count
	HasUserFiles bool // Go files that were not generated

	// AnyTest is the Go name of one test of the package once it is current, or "" if the folder has no Go file.
	AnyTest string
}

// Inspect returns the state of the folder that [Generate] would use. It renders nothing and runs no command.
func Inspect(p *project.Project, outDir string) (State, error) {
	folder, err := readPackageFolder(p, outDir)
	if err != nil {
		return State{}, err
	}
	user, err := readUserCode(folder)
	if err != nil {
		return State{}, err
	}
	state := State{Exists: len(folder.ours) > 0, HasUserFiles: len(user.paths) > 0}
	if !state.Exists && !state.HasUserFiles {
		return state, nil
	}
	plan, err := newPlan(p, folder.dir, user.names)
	if err != nil {
		return State{}, err
	}
	state.Current, state.AnyTest = plan.matches(folder.ours), plan.guard
	if len(plan.files) > 0 {
		state.AnyTest = plan.files[0].tests[0].goName
	}
	return state, nil
}

func readPackageFolder(p *project.Project, outDir string) (*folder, error) {
	return readFolder(PackageDir(p, outDir), false, func(name string) bool {
		return strings.HasPrefix(name, filePrefix) && strings.HasSuffix(name, fileSuffix)
	})
}

// source returns the baml_src that the folder's generated package opens, or "" if either is not there.
func (f *folder) source() string {
	_, call, _ := strings.Cut(f.ours[mainFile], ".Open(")
	literal, _ := strconv.QuotedPrefix(call)
	path, err := strconv.Unquote(literal)
	if err != nil {
		return ""
	}
	dir := filepath.Join(realPath(f.dir), filepath.FromSlash(path))
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}
