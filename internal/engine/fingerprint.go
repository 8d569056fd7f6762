package engine

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

// Fingerprints returns, for each case, a digest of all that decides its verdict apart from the model:
// its request, result type, assertions, row and judges, and the settings. Places in files do not count.
func (s *Session) Fingerprints(cases []*Case) []string {
	f := fingerprinter{Session: s}
	prints := make([]string, len(cases))
	s.Each(len(cases), func(i int) { prints[i] = digest(f.describe(cases[i])) })
	return prints
}

type fingerprinter struct {
	*Session
	resultTypes sync.Map // typeInSchema to its digest
}

type typeInSchema struct {
	t      *project.Type
	schema *project.Schema
}

func (f *fingerprinter) describe(c *Case) []byte {
	b := fmt.Append(nil, f.Config.Mode, f.Config.Repeat, f.Config.MinPassRate, f.Config.Covering())
	if c.broken != nil {
		return fmt.Append(b, c.broken)
	}
	in := f.input(c)
	args, err := prompt.Arguments(in)
	var request identity
	if err == nil {
		request, err = f.identify(in.Function, modelCall(in, args, c.clientOrOwn()))
	}
	if err != nil {
		return fmt.Append(b, err)
	}
	b = value.AppendJSON(append(b, request.digest...), args)
	for _, member := range request.members {
		b = append(b, member.Endpoint...)
	}
	b = append(b, f.resultType(in.Function, in.Schema)...)
	b = appendConstraints(b, c.Test.Constraints)
	if c.row != nil {
		b = value.AppendJSON(b, c.row.Columns)
	}
	for _, constraint := range c.Test.Constraints {
		for _, judge := range f.judgesIn(constraint) {
			b = f.appendJudge(b, judge, in)
		}
	}
	return b
}

func appendConstraints(b []byte, constraints []*project.Constraint) []byte {
	for _, c := range constraints {
		b = fmt.Appendf(b, "%v %q %q", c.Assert, c.Name, c.Source)
	}
	return b
}

func (f *fingerprinter) resultType(fn *project.Function, schema *project.Schema) string {
	key := typeInSchema{fn.Result, schema}
	known, ok := f.resultTypes.Load(key)
	if !ok {
		known = digest(appendType(nil, schema, fn.Result, map[string]bool{}))
		f.resultTypes.Store(key, known)
	}
	return known.(string)
}

// appendType describes t with all that the parser reads of it.
func appendType(b []byte, schema *project.Schema, t *project.Type, seen map[string]bool) []byte {
	if t == nil {
		return b
	}
	b = appendConstraints(fmt.Appendf(b, "(%d %s %#v", t.Kind, t.Name, t.Literal), t.Constraints)
	for _, inner := range append([]*project.Type{t.Key, t.Elem}, t.Members...) {
		b = appendType(b, schema, inner, seen)
	}
	if t.Name == "" || seen[t.Name] {
		return append(b, ')')
	}
	seen[t.Name] = true
	appendDecl := func(d *project.Decl) { b = fmt.Appendf(b, "%q %q %q %v", d.Name, d.Label, d.Description, d.Skip) }
	switch t.Kind {
	case project.ClassKind:
		b = appendConstraints(b, schema.Class(t.Name).Constraints)
		for _, field := range schema.Class(t.Name).Fields {
			appendDecl(&field.Decl)
			b = appendType(b, schema, field.Type, seen)
		}
	case project.EnumKind:
		b = appendConstraints(b, schema.Enum(t.Name).Constraints)
		for _, v := range schema.Enum(t.Name).Values {
			appendDecl(v)
		}
	case project.AliasKind:
		b = appendType(b, schema, schema.Alias(t.Name).Type, seen)
	}
	return append(b, ')')
}

// judgesIn returns the functions that a constraint names. One too many only costs a rerun.
func (f *fingerprinter) judgesIn(c *project.Constraint) (judges []*project.Function) {
	if !strings.Contains(c.Source, "(") {
		return nil
	}
	for word := range strings.FieldsFuncSeq(c.Source, func(r rune) bool { return strings.ContainsRune(" \t\r\n()[]{},|=!<>~+-*/:", r) }) {
		if fn := f.Project.Functions[word]; fn != nil {
			judges = append(judges, fn)
		}
	}
	return judges
}

// appendJudge describes a judge by its source, since its arguments are not known before the call that it judges.
func (f *fingerprinter) appendJudge(b []byte, judge *project.Function, in prompt.Input) []byte {
	b = append(append(b, judge.Prompt.Source.Text...), f.resultType(judge, in.Schema)...)
	for _, param := range judge.Params {
		b = appendType(append(b, param.Name...), in.Schema, param.Type, map[string]bool{})
	}
	// Template strings may call each other, so go round until none is new.
	for used, grew := map[string]bool{}, true; grew; {
		grew = false
		for _, name := range slices.Sorted(maps.Keys(f.Project.Templates)) {
			if !used[name] && bytes.Contains(b, []byte(name)) {
				b, used[name], grew = append(b, f.Project.Templates[name].Body.Source.Text...), true, true
			}
		}
	}
	blank := modelCall(in, nil, judge.Client)
	blank.Render = func(prompt.Client) ([]prompt.Message, error) {
		return []prompt.Message{{Role: "user", Parts: []prompt.Part{{Text: judge.Name}}}}, nil
	}
	options, err := f.identify(judge, blank)
	return fmt.Append(b, options.digest, err)
}
