package codegen

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/parallel"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/syntax"
)

// Strip returns a copy of p's .baml files without their test blocks. It is for the folder baml_src in outDir,
// or for outDir itself if that is its name. Media and datasets, which only tests read, are not copied.
func Strip(p *project.Project, outDir string) (*Output, error) {
	dir, err := filepath.Abs(outDir)
	if err != nil {
		return nil, err
	}
	if filepath.Base(dir) != project.SourceFolder {
		dir = filepath.Join(dir, project.SourceFolder)
	}
	if isWithin(dir, p.Dir) || isWithin(p.Dir, dir) {
		return nil, fmt.Errorf("a copy in %s would overlap the sources in %s; choose another folder with --out", dir, p.Dir)
	}
	folder, err := readFolder(dir, true, func(name string) bool { return strings.HasSuffix(name, ".baml") })
	if err != nil {
		return nil, err
	}
	copies := make([]File, len(p.Files))
	err = parallel.Try(len(copies), func(i int) error {
		source, err := withoutTestBlocks(p.Files[i])
		copies[i] = File{pathInSource(p.Files[i]), []byte(header + "\n\n" + source)}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Output{Dir: dir, Files: copies, existing: folder}, nil
}

// isWithin reports whether path is the folder dir or lies in it, under whatever name.
func isWithin(path, dir string) bool {
	for path = realPath(path); ; path = filepath.Dir(path) {
		if files.Same(path, dir) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// withoutTestBlocks works on the syntax, because a block that lists no function is not among a project's tests.
func withoutTestBlocks(file *diag.File) (string, error) {
	tree, problems := syntax.Parse(file)
	for _, problem := range problems {
		if !problem.Warning {
			return "", problem
		}
	}
	var kept strings.Builder
	from := 0
	for _, block := range tree.Blocks {
		if block.Keyword == syntax.Test {
			kept.WriteString(withoutLastComment(file.Text[from:block.Span.Start]))
			from = len(file.Text) - len(strings.TrimLeft(file.Text[block.Span.End:], " \t\r\n"))
		}
	}
	return kept.String() + file.Text[from:], nil
}

// withoutLastComment drops the comment lines that end source. They are about the test that follows,
// and a /// comment left behind would document the next declaration.
func withoutLastComment(source string) string {
	source = strings.TrimRight(source, " \t")
	for strings.HasSuffix(source, "\n") {
		start := strings.LastIndexByte(source[:len(source)-1], '\n') + 1
		// Such a line could also be the end of a raw string or a block comment.
		line := strings.TrimSpace(source[start:])
		if !strings.HasPrefix(line, "//") || strings.Contains(line, `"#`) || strings.Contains(line, "//}") || strings.Contains(line, "\r") {
			break
		}
		source = source[:start]
	}
	return source
}
