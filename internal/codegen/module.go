package codegen

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/bamltest/bamltest/internal/files"
)

// The import paths of the helper that generated tests call, and of the command.
const (
	ModulePath  = "github.com/bamltest/bamltest"
	CommandPath = ModulePath + "/cmd/bamltest"
)

// A Module is the Go module that a folder is in.
type Module struct {
	Dir      string // the folder of its go.mod
	Go       string // the version in its go line, if it has one
	IsOurs   bool   // it is bamltest itself
	Requires bool   // it requires bamltest
	Replaces bool   // it says where the source of bamltest is
	HasTool  bool   // it has a tool directive for the command
}

// FindModule returns the module that holds dir, an absolute path that need not exist, or nil if there is none.
func FindModule(dir string) (*Module, error) {
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "go.mod")
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return readModule(path)
		}
		if dir == filepath.Dir(dir) {
			return nil, nil
		}
	}
}

func readModule(path string) (*Module, error) {
	source, err := files.ReadText(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(path, []byte(source), nil)
	if err != nil {
		return nil, err
	}
	return &Module{
		Dir:      filepath.Dir(path),
		Go:       cmp.Or(file.Go, &modfile.Go{}).Version,
		IsOurs:   file.Module != nil && file.Module.Mod.Path == ModulePath,
		Requires: slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == ModulePath }),
		Replaces: slices.ContainsFunc(file.Replace, func(r *modfile.Replace) bool { return r.Old.Path == ModulePath }),
		HasTool:  slices.ContainsFunc(file.Tool, func(t *modfile.Tool) bool { return t.Path == CommandPath }),
	}, nil
}

// generateCommand returns the command that starts bamltest from a go:generate line in dir.
func generateCommand(dir string) (string, error) {
	switch module, err := FindModule(dir); {
	case err != nil:
		return "", err
	case module != nil && module.HasTool:
		return "go tool bamltest", nil
	case module != nil && module.IsOurs:
		return "go run " + CommandPath, nil
	}
	return "bamltest", nil
}
