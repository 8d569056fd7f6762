package prompt

import (
	"errors"
	"iter"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// Arguments returns the arguments in the order of the parameters, each of its parameter's type and true to its asserts.
// An optional one that is not given stays out, as does one of the test's that no parameter takes.
// The error is a [diag.List].
func Arguments(in Input) (*value.Map, error) {
	r := reader{Input: in}
	written := value.NewMap(len(in.writtenArgs()))
	for _, entry := range in.writtenArgs() {
		if _, isOverridden := in.Overrides.Get(entry.Key); !isOverridden {
			written.Set(entry.Key, r.read(entry.Value))
		}
	}
	for name := range in.Overrides.Keys() {
		if !slices.ContainsFunc(in.Function.Params, func(p *project.Param) bool { return p.Name == name }) {
			r.errorf(in.place(), "%s has no parameter %q%s", in.Function.Name, name, diag.Suggest(name, in.paramNames()))
		}
	}
	if len(r.errors) > 0 {
		return nil, r.errors.Err()
	}

	args := value.NewMap(len(in.Function.Params))
	for _, param := range in.Function.Params {
		c := coercer{schema: in.Project.Schema, dir: in.Dir}
		given, isOverridden := in.Overrides.Get(param.Name)
		if !isOverridden {
			given, _ = written.Get(param.Name)
			c.dir = in.testDir()
		}
		if given == nil {
			r.checkOmitted(param, written)
		} else if arg := c.coerce(param.Type, given); arg != nil {
			args.Set(param.Name, arg)
		}
		for _, f := range c.faults {
			r.errorf(in.placeOf(param, f, isOverridden), "argument %s%s: %s", param.Name, f.path, f.message)
		}
	}
	if len(r.errors) > 0 {
		return nil, r.errors.Err()
	}
	return args, nil
}

func (in *Input) writtenArgs() []syntax.Entry {
	if in.Test == nil {
		return nil
	}
	return in.Test.Args
}

func (in *Input) paramNames() iter.Seq[string] {
	return namesOf(in.Function.Params, func(p *project.Param) string { return p.Name })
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

// testDir returns the folder of the test's file, from baml_src.
func (in *Input) testDir() string {
	if in.Test == nil {
		return ""
	}
	_, fromSource, _ := strings.Cut(in.Test.Span.File.Path, "/")
	dir, _ := path.Split(fromSource)
	return dir
}

// place returns where to report what has no place of its own.
func (in *Input) place() diag.Span {
	if in.Test == nil {
		return in.Function.Span
	}
	return in.Test.Span
}

// placeOf follows the path of a fault through what the test wrote. An override is not written there.
func (in *Input) placeOf(param *project.Param, f fault, isOverridden bool) diag.Span {
	if isOverridden {
		return param.Span
	}
	at := in.Test.Args.Get(param.Name)
	for _, step := range f.path {
		if step.isIndex {
			at = at.Items[step.index]
		} else {
			at = at.Entries.Get(step.key)
		}
	}
	return at.Span
}

// A reader gives the values that a test's arguments stand for, before any type has a say.
type reader struct {
	Input
	errors diag.List
}

func (r *reader) errorf(at diag.Span, format string, args ...any) value.Value {
	r.errors = append(r.errors, diag.Errorf(at, format, args...))
	return value.Null{}
}

func (r *reader) checkOmitted(param *project.Param, written *value.Map) {
	if param.Type.Optional() {
		return
	}
	for _, entry := range r.writtenArgs() {
		_, isUsed := written.Get(entry.Key)
		if isUsed && !slices.Contains(slices.Collect(r.paramNames()), entry.Key) && diag.Nearest(entry.Key, r.paramNames()) == param.Name {
			r.errorf(entry.KeySpan, "%s has no parameter %q (did you mean %q?)", r.Function.Name, entry.Key, param.Name)
			return
		}
	}
	r.errorf(r.place(), "%s needs the argument %s, of type %s", r.Function.Name, param.Name, param.Type)
}

func (r *reader) read(v *syntax.Value) value.Value {
	switch v.Kind {
	case syntax.StringValue:
		return value.String(v.Text)
	case syntax.BoolValue:
		return value.Bool(v.Text == "true")
	case syntax.NullValue:
		return value.Null{}
	case syntax.NumberValue:
		if number := readNumber(v.Text); number != nil {
			return number
		}
		return r.errorf(v.Span, "BAML does not read %s as a number; put it in quotes if it is text", v.Text)
	case syntax.EnvValue:
		if r.Env != nil {
			if text, isSet := r.Env(v.Text); isSet {
				return value.String(text)
			}
		}
		return r.errorf(v.Span, "%s is not set; export it or add it to .env", v.Text)
	case syntax.ListValue:
		items := make(value.List, len(v.Items))
		for i, item := range v.Items {
			items[i] = r.read(item)
		}
		return items
	case syntax.MapValue:
		entries := value.NewMap(len(v.Entries))
		for _, entry := range v.Entries {
			entries.Set(entry.Key, r.read(entry.Value))
		}
		return entries
	case syntax.CallValue:
		return r.call(v)
	}
	return r.errorf(v.Span, "an argument cannot be a {{ }} expression; write the value, or call a template_string")
}

// call renders a template string. There it sees its own parameters and the other template strings, but no ctx.
func (r *reader) call(v *syntax.Value) value.Value {
	template := r.Project.Templates[v.Text]
	if template == nil {
		return r.errorf(v.Span, "there is no template_string %q%s", v.Text, diag.Suggest(v.Text, maps.Keys(r.Project.Templates)))
	}
	if len(v.Items) != len(template.Params) {
		return r.errorf(v.Span, "%s takes %s, not %d", v.Text, text.Count(len(template.Params), "argument"), len(v.Items))
	}
	args, errorsBefore := jinja.NewMap(len(v.Items)), len(r.errors)
	for i, item := range v.Items {
		args.Set(template.Params[i].Name, jinja.Plain(r.read(item)))
	}
	if len(r.errors) > errorsBefore {
		return value.Null{}
	}
	p := r.Project
	rendered, err := template.Body.Render(jinja.Options{OnBranch: r.OnBranch, Globals: func(name string) (jinja.Value, bool) {
		if macro, ok := templateString(p, name); ok {
			return macro, true
		}
		return args.Get(name)
	}})
	if cause, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return r.errorf(cause.Span, "%s, in the call of %s at %s", cause.Message, v.Text, v.Span)
	}
	return value.String(rendered)
}

// readNumber returns nil unless digits is a JSON number, which 007 is not.
func readNumber(digits string) value.Value {
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil && n > math.MaxInt64 {
		return value.Int(n) // it wraps around, as in baml-cli
	}
	if digits == "-0" {
		digits = "-0.0"
	}
	number, _ := value.ParseJSON(digits)
	return number
}
