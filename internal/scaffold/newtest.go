package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
)

// NewTest returns a test block, with a newline at its end, whose arguments fit the function's parameters.
// Its name is the given one, or Example for "", with a number after it if the function has such a test.
// It asserts nothing, so it needs review until the user says what is right.
func NewTest(p *project.Project, function, name string) (block string, err error) {
	f, err := p.Function(function)
	if err != nil {
		return "", err
	}
	wanted := cmp.Or(name, "Example")
	if !regexp.MustCompile(`^[A-Za-z]\w*$`).MatchString(wanted) {
		return "", fmt.Errorf("%q cannot be the name of a test: start with a letter, and use only letters, digits and _", wanted)
	}
	name = wanted
	for n := 2; p.Test(function, name) != nil; n++ {
		name = wanted + strconv.Itoa(n)
	}

	s := sampler{schema: p.Schema, open: map[string]bool{}}
	var args []string
	for _, param := range f.Params {
		sample, ok := s.value(param.Type, param.Name)
		if !ok {
			return "", diag.Errorf(param.Span, "found no value of type %s with fewer than %d parts", param.Type, maxParts)
		}
		args = append(args, param.Name+" "+sample)
	}
	entries := []string{"functions [" + function + "]"}
	if len(s.emptyEnums) > 0 {
		var extended []string
		for _, enum := range s.emptyEnums {
			extended = append(extended, "dynamic enum "+enum+" "+enclose("{", "}", addedValue))
		}
		entries = append(entries, "type_builder "+enclose("{", "}", extended...))
	}
	entries = append(entries, "args "+enclose("{", "}", args...),
		"// Say what is right, as in: @@assert({{ "+exampleAssertion(p.Schema, f.Result)+" }})")
	block = "test " + name + " " + enclose("{", "}", entries...) + "\n"

	// The loader knows which names are reserved.
	_, err = project.LoadFiles(p.Dir, append(slices.Clone(p.Files), &diag.File{Path: "(new test)", Text: block}))
	if err != nil {
		return "", err
	}
	return block, nil
}

// exampleAssertion returns an expression that suits a result of type t.
func exampleAssertion(schema *project.Schema, t *project.Type) string {
	subject := "this"
	if t.Kind == project.ClassKind {
		if fields := schema.Class(t.Name).Fields; len(fields) > 0 {
			subject, t = "this."+fields[0].Name, fields[0].Type
		}
	}
	switch t.Kind {
	case project.ListKind, project.MapKind:
		return subject + "|length > 0"
	case project.IntKind, project.FloatKind:
		return subject + " > 0"
	case project.BoolKind:
		return subject + " == true"
	}
	return subject + ` == "..."`
}

// AppendTest adds the block of [NewTest] to the file of the function, with that file's line endings.
// It returns the file's path from the folder that holds baml_src.
func AppendTest(p *project.Project, function, name string) (path string, err error) {
	block, err := NewTest(p, function, name)
	if err != nil {
		return "", err
	}
	file := p.Functions[function].Span.File
	_, inSource, _ := strings.Cut(file.Path, "/")

	newline := "\n"
	if strings.Contains(file.Text, "\r\n") {
		newline = "\r\n"
	} else if !strings.Contains(file.Text, "\n") && strings.Contains(file.Text, "\r") {
		newline = "\r"
	}
	if !strings.HasSuffix(file.Text, newline) {
		block = "\n" + block
	}
	if !strings.HasSuffix(file.Text, newline+newline) {
		block = "\n" + block
	}
	f, err := os.OpenFile(filepath.Join(p.Dir, inSource), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(strings.ReplaceAll(block, "\n", newline))
	return file.Path, errors.Join(err, f.Close())
}
