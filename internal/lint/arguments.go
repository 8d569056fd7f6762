package lint

import (
	"errors"
	"iter"
	"path"
	"slices"

	"github.com/bamltest/bamltest/internal/dataset"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

// maxBadRows is how many rows of one dataset are reported: more of them have the same fault.
const maxBadRows = 10

// arguments checks what a test block gives. What the environment or a dataset may supply is left out.
func (l *linter) arguments(t *project.Test) {
	hasRows := l.data[t] != ""
	args, err := prompt.Arguments(l.input(t, func(name string) bool {
		v := t.Args.Get(name)
		return v == nil && hasRows || v != nil && readsEnv(v)
	}))
	l.addError(err)
	l.repeatedKeys(t.Args)
	for _, e := range t.Args {
		l.templatesCalled(e.Value)
		if findParam(t.Function.Params, e.Key) == nil {
			l.extraArgument(t, e)
		}
	}
	for _, param := range t.Function.Params {
		v := t.Args.Get(param.Name)
		if v == nil {
			continue
		}
		if err != nil { // one bad argument must not hide what is wrong inside another
			args, _ = prompt.Arguments(l.input(t, func(name string) bool { return name != param.Name || readsEnv(v) }))
		}
		if arg, ok := args.Get(param.Name); ok {
			l.inside(arg, v)
		}
	}
}

// input returns a call of t as if its function lacked the parameters to ignore, and the test those arguments.
func (l *linter) input(t *project.Test, ignore func(name string) bool) prompt.Input {
	in := prompt.Input{Project: l.project, Function: t.Function, Schema: t.Schema, Test: t}
	ignoredParam := func(p *project.Param) bool { return ignore(p.Name) }
	ignoredArg := func(e syntax.Entry) bool { return ignore(e.Key) }
	if slices.ContainsFunc(t.Function.Params, ignoredParam) || slices.ContainsFunc(t.Args, ignoredArg) {
		in.Function, in.Test = new(*t.Function), new(*t)
		in.Function.Params = slices.DeleteFunc(slices.Clone(t.Function.Params), ignoredParam)
		in.Test.Args = slices.DeleteFunc(slices.Clone(t.Args), ignoredArg)
	}
	return in
}

func readsEnv(v *syntax.Value) bool {
	return v.Kind == syntax.EnvValue || slices.ContainsFunc(v.Items, readsEnv) ||
		slices.ContainsFunc(v.Entries, func(e syntax.Entry) bool { return readsEnv(e.Value) })
}

func (l *linter) templatesCalled(v *syntax.Value) {
	if t := l.project.Templates[v.Text]; t != nil && v.Kind == syntax.CallValue {
		l.template(t)
	}
	for _, item := range v.Items {
		l.templatesCalled(item)
	}
	for _, e := range v.Entries {
		l.templatesCalled(e.Value)
	}
}

// repeatedKeys returns the entries that count, and warns of those that a later one replaces.
func (l *linter) repeatedKeys(entries []syntax.Entry) []syntax.Entry {
	if len(entries) < 2 {
		return entries
	}
	seen := map[string]bool{}
	var kept []syntax.Entry
	for _, e := range slices.Backward(entries) {
		if seen[e.Key] {
			l.add(diag.Warnf(e.KeySpan, "this value is ignored, because %q is given again below", e.Key))
		} else {
			seen[e.Key], kept = true, append(kept, e)
		}
	}
	return kept
}

type blockParam struct {
	block diag.Span
	name  string
}

// extraArgument reports an argument that none of the block's functions takes.
func (l *linter) extraArgument(t *project.Test, e syntax.Entry) {
	if l.blockParams == nil {
		l.blockParams = map[blockParam]bool{}
		for _, t := range l.project.Tests {
			if t.Function != nil {
				for _, param := range t.Function.Params {
					l.blockParams[blockParam{t.Block, param.Name}] = true
				}
			}
		}
	}
	if l.blockParams[blockParam{t.Block, e.Key}] {
		return
	}
	if meant := diag.Nearest(e.Key, paramNames(t.Function.Params)); meant != "" && t.Args.Get(meant) == nil {
		l.add(diag.Errorf(e.KeySpan, "%s has no parameter %q (did you mean %q?)", t.FunctionName, e.Key, meant))
	} else {
		l.add(diag.Warnf(e.KeySpan, "%s has no parameter %q, so this argument is ignored", t.FunctionName, e.Key))
	}
}

// inside compares an argument with how it was written.
func (l *linter) inside(arg value.Value, v *syntax.Value) {
	switch arg := arg.(type) {
	case value.String:
		if l.project.Templates[v.Text] != nil && v.IsWord() {
			l.add(diag.Errorf(v.Span, "template string %s is named but not called, so the argument is its name; write %[1]s(...), or put it in quotes", v.Text))
		}
	case value.List:
		for i, item := range v.Items {
			l.inside(arg[i], item)
		}
	case *value.Map:
		for _, e := range l.repeatedKeys(v.Entries) {
			item, _ := arg.Get(e.Key)
			l.inside(item, e.Value)
		}
	case *value.Class:
		for _, e := range l.repeatedKeys(v.Entries) {
			if field, kept := arg.Fields.Get(e.Key); kept {
				l.inside(field, e.Value)
			} else {
				l.extraField(arg, e)
			}
		}
	case *value.Media:
		if err := l.missing(arg); err != nil {
			l.add(diag.Errorf(v.Entries.Get("file").Span, "%v", err))
		}
	}
}

func (l *linter) extraField(instance *value.Class, e syntax.Entry) {
	meant := diag.Nearest(e.Key, fieldNames(l.project.Schema.Class(instance.Name)))
	if _, given := instance.Fields.Get(meant); meant != "" && !given {
		l.add(diag.Errorf(e.KeySpan, "%s has no field %q (did you mean %q?)", instance.Name, e.Key, meant))
	} else {
		l.add(diag.Warnf(e.KeySpan, "%s has no field %q, so this value is ignored", instance.Name, e.Key))
	}
}

type mediaFile struct {
	kind value.MediaKind
	path string
}

// missing returns why m's file cannot be sent, if it names one.
func (l *linter) missing(m *value.Media) error {
	key := mediaFile{m.Kind, m.File}
	err, known := l.files[key]
	if !known && m.File != "" {
		err = l.media.Check(m)
		l.files[key] = err
	}
	return err
}

// rows checks the arguments that each row of t's dataset makes.
func (l *linter) rows(t *project.Test) {
	file := l.data[t]
	if file == "" || t.Function == nil {
		return
	}
	rows, err := dataset.Read(l.project, t, file)
	l.addError(err)
	bad := 0
	for _, row := range rows {
		if err := l.row(t, row, path.Dir(file)); err != nil {
			l.addError(err)
			if bad++; bad == maxBadRows {
				return
			}
		}
	}
}

func (l *linter) row(t *project.Test, row dataset.Row, dir string) error {
	if row.Err != nil {
		return row.Err
	}
	in := l.input(t, func(name string) bool { // the block's own arguments have been checked
		_, inRow := row.Args.Get(name)
		return !inRow && t.Args.Get(name) != nil
	})
	in.Overrides, in.Dir = row.Args, dir
	args, err := prompt.Arguments(in)
	if err == nil {
		err = l.missingWithin(args)
	}
	if err == nil {
		return nil
	}
	message := err.Error()
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		message = d.Message
	}
	return diag.Errorf(diag.Span{}, "%s:%d: %s", row.At.File, row.At.Line, message)
}

// missingWithin returns the first fault of a media file in v.
func (l *linter) missingWithin(v value.Value) (err error) {
	switch v := v.(type) {
	case *value.Media:
		return l.missing(v)
	case *value.Class:
		return l.missingWithin(v.Fields)
	case value.List:
		for i := 0; i < len(v) && err == nil; i++ {
			err = l.missingWithin(v[i])
		}
	case *value.Map:
		for _, item := range v.All() {
			if err = l.missingWithin(item); err != nil {
				break
			}
		}
	}
	return err
}

func findParam(params []*project.Param, name string) *project.Param {
	if i := slices.IndexFunc(params, func(p *project.Param) bool { return p.Name == name }); i >= 0 {
		return params[i]
	}
	return nil
}

func paramNames(params []*project.Param) iter.Seq[string] {
	return namesOf(params, func(p *project.Param) string { return p.Name })
}

func fieldNames(class *project.Class) iter.Seq[string] {
	return namesOf(class.Fields, func(f *project.Field) string { return f.Name })
}

func namesOf[T any](items []T, name func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, item := range items {
			if !yield(name(item)) {
				return
			}
		}
	}
}
