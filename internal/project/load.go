package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/parallel"
	"github.com/bamltest/bamltest/internal/syntax"
)

// SourceFolder is the name of the folder that holds a project's files.
const SourceFolder = "baml_src"

// maxFileSize is the size in bytes of the largest .baml file that is read.
const maxFileSize = 64 << 20

// Locate returns the absolute path of the baml_src folder that from names or holds.
func Locate(from string) (dir string, err error) {
	if dir, err = filepath.Abs(from); err != nil {
		return "", err
	}
	if filepath.Base(dir) != SourceFolder {
		dir = filepath.Join(dir, SourceFolder)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s; run this beside baml_src, or give its path with --from", dir)
	}
	return dir, nil
}

// Load reads and checks the project in dir, a baml_src folder. The error is a [diag.List] of all that is wrong.
func Load(dir string) (*Project, error) {
	found, err := list(dir)
	if err != nil {
		return nil, diag.List{{Message: err.Error()}}
	}
	if len(found.sources) == 0 {
		return nil, diag.List{{Message: "there is no .baml file in " + dir}}
	}
	sources := make([]*diag.File, len(found.sources))
	failures := make(diag.List, len(sources))
	parallel.Each(len(sources), func(i int) {
		data, err := files.Read(filepath.Join(dir, filepath.FromSlash(found.sources[i])), maxFileSize)
		if err != nil {
			failures[i] = &diag.Diagnostic{Message: err.Error()}
		}
		sources[i] = &diag.File{Path: SourceFolder + "/" + found.sources[i], Text: string(data)}
	})
	if err := slices.DeleteFunc(failures, func(d *diag.Diagnostic) bool { return d == nil }).Err(); err != nil {
		return nil, err
	}
	p, err := LoadFiles(dir, sources)
	if err != nil {
		return nil, err
	}
	p.DataFiles = found.data
	for _, link := range found.links {
		p.Warnings = append(p.Warnings, diag.Warnf(diag.Span{}, "%s/%s is not read: like baml-cli, bamltest follows no symbolic link", SourceFolder, link))
	}
	return p, nil
}

// A listing holds slash paths from baml_src.
type listing struct{ sources, data, links []string }

func list(dir string) (found listing, err error) {
	// The separator makes the walk enter baml_src even if it is a link.
	root := filepath.Clean(dir) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(full string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := filepath.ToSlash(strings.TrimPrefix(full, root))
		switch extension, regular := path.Ext(name), entry.Type().IsRegular(); {
		case extension == ".baml" && regular:
			found.sources = append(found.sources, name)
		case extension == ".baml" && entry.Type() == fs.ModeSymlink:
			found.links = append(found.links, name)
		case (strings.EqualFold(extension, ".csv") || strings.EqualFold(extension, ".jsonl")) && (regular || entry.Type() == fs.ModeSymlink):
			found.data = append(found.data, name)
		}
		return nil
	})
	slices.Sort(found.data)
	return found, err
}

// LoadFiles is [Load] for sources that are already in memory. The project has no DataFiles.
func LoadFiles(dir string, sources []*diag.File) (*Project, error) {
	p := &Project{
		Dir:       dir,
		Files:     slices.SortedFunc(slices.Values(sources), func(a, b *diag.File) int { return strings.Compare(a.Path, b.Path) }),
		Functions: map[string]*Function{},
		Clients:   map[string]*Client{},
		Templates: map[string]*TemplateString{},
	}
	trees, problems := make([]*syntax.File, len(sources)), make([]diag.List, len(sources))
	parallel.Each(len(sources), func(i int) { p.Files[i], trees[i], problems[i] = parse(p.Files[i]) })

	var all syntax.File
	for _, tree := range trees {
		all.Types = append(all.Types, tree.Types...)
		all.Blocks = append(all.Blocks, tree.Blocks...)
		all.Templates = append(all.Templates, tree.Templates...)
		all.Skipped = append(all.Skipped, tree.Skipped...)
	}
	var errors diag.List
	seen := map[diag.Diagnostic]bool{} // some source is read twice, such as the body of a recursive alias
	for _, d := range slices.Concat(append(problems, check(p, &all))...) {
		if seen[*d] {
			continue
		}
		if seen[*d] = true; d.Warning {
			p.Warnings = append(p.Warnings, d)
		} else {
			errors = append(errors, d)
		}
	}
	if err := errors.Err(); err != nil {
		return nil, err
	}
	p.Warnings.Sort()
	return p, nil
}

// parse also returns the file that the tree's spans are in, which has no byte order mark.
func parse(file *diag.File) (*diag.File, *syntax.File, diag.List) {
	if !utf8.ValidString(file.Text) {
		at := 0
		for r, size := utf8.DecodeRuneInString(file.Text); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(file.Text[at:]) {
			at += size
		}
		return file, &syntax.File{}, diag.List{diag.Errorf(diag.Span{File: file, Start: at, End: at}, "this file is not UTF-8; save it in that encoding")}
	}
	text, marked := strings.CutPrefix(file.Text, "\ufeff")
	if marked {
		file = &diag.File{Path: file.Path, Text: text}
	}
	tree, problems := syntax.Parse(file)
	if marked {
		problems = append(problems, diag.Warnf(diag.Span{File: file}, "baml-cli refuses a file that starts with a byte order mark; save it without one"))
	}
	return file, tree, problems
}
