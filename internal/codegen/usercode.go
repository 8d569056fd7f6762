package codegen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/bamltest/bamltest/internal/files"
)

// userCode is the Go code that shares a folder with the generated tests.
// Files count whatever their build constraints, so that the output is the same on every system.
type userCode struct {
	paths []string
	names map[string]bool // declared at the top level, in the package or in its external tests
}

func readUserCode(folder *folder) (*userCode, error) {
	user := &userCode{names: map[string]bool{}}
	for _, name := range folder.others {
		if !strings.HasSuffix(name, ".go") || name[0] == '.' || name[0] == '_' {
			continue
		}
		path := filepath.Join(folder.dir, name)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		source, err := files.ReadText(path, maxFileBytes)
		if err != nil {
			return nil, err
		}
		if strings.Contains("\n"+source, "\n//go:build ignore") {
			continue
		}
		user.paths = append(user.paths, path)
		// A syntax error is the compiler's to report: the declarations around it are still returned.
		file, _ := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		user.addNames(file)
	}
	return user, nil
}

func (u *userCode) addNames(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				u.names[node.Name.Name] = true
			}
		case *ast.TypeSpec:
			u.names[node.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range node.Names {
				u.names[name.Name] = true
			}
		}
		return false
	})
}

// packageName returns the package that the generated files must be in.
func (u *userCode) packageName(dir string) (string, error) {
	if len(u.paths) == 0 {
		return defaultName, nil
	}
	// Naming the files leaves out ours, which may still have another name. With modules off, nothing is downloaded.
	config := &packages.Config{Mode: packages.NeedName, Dir: dir, Env: append(os.Environ(), "GO111MODULE=off", "GOFLAGS=-e")}
	found, err := packages.Load(config, u.paths...)
	if err != nil {
		return "", fmt.Errorf("finding the package of the Go files in %s: %w", dir, err)
	}
	name := ""
	for _, p := range found {
		name = cmp.Or(name, p.Name)
	}
	return cmp.Or(name, defaultName), nil
}
