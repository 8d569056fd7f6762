package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
)

// locate returns the baml_src that --from names, which may be by a link of another name.
// If there is none, the error offers the nearest.
func locate(from string) (string, error) {
	dir, err := project.Locate(from)
	if err == nil {
		return dir, nil
	}
	if linked, unresolved := filepath.EvalSymlinks(from); unresolved == nil && filepath.Base(linked) == project.SourceFolder {
		return project.Locate(linked)
	}
	if near := sourcesNear(from); near != nil {
		err = fmt.Errorf("%w\n%s", err, offer(near))
	}
	return "", err
}

// nearDepth is how many folders down a project is looked for when the user has not asked for a search.
const nearDepth = 3

// sourcesNear returns the baml_src that from is inside, or else the first ones below it.
func sourcesNear(from string) (dirs []string) {
	for dir, _ := filepath.Abs(from); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && filepath.Base(dir) == project.SourceFolder {
			return []string{relative(dir)}
		}
	}
	for depth := 1; depth <= nearDepth && dirs == nil; depth++ {
		found, _ := fs.Glob(os.DirFS(from), strings.Repeat("*/", depth)+project.SourceFolder)
		for _, name := range found {
			if !slices.ContainsFunc(strings.Split(name, "/"), holdsNoOwnProject) {
				dirs = append(dirs, filepath.Join(from, name))
			}
		}
	}
	return dirs
}

// holdsNoOwnProject reports whether a baml_src in a folder of this name is someone else's, or a fixture.
func holdsNoOwnProject(folder string) bool {
	return strings.HasPrefix(folder, ".") || slices.Contains([]string{"node_modules", "vendor", "site-packages", "testdata"}, folder)
}

func offer(sources []string) string {
	words := "did you mean --from " + text.ShellWord(filepath.Dir(sources[0]))
	if len(sources) > 1 {
		return fmt.Sprintf("%s? It is one of %d projects here, which bamltest test --all runs together", words, len(sources))
	}
	return words + "?"
}

// fromRoot respells the globs that lead from the current folder into t's baml_src, as a shell completes them.
func (t target) fromRoot(globs []string) []string {
	globs = slices.Clone(globs)
	for i, glob := range globs {
		whole, _ := filepath.Abs(glob)
		inside, err := filepath.Rel(t.dir, whole)
		if err == nil && filepath.IsLocal(inside) && strings.Contains(glob, project.SourceFolder) {
			globs[i] = path.Join(project.SourceFolder, filepath.ToSlash(inside))
		}
	}
	return globs
}
