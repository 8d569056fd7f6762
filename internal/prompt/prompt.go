// Package prompt turns a test's arguments into the messages that BAML would send:
// [Arguments] checks them against the function's parameters, and [Render] runs its prompt on them.
package prompt

import (
	"cmp"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// Input is one call of a function.
type Input struct {
	Project  *project.Project
	Function *project.Function
	Schema   *project.Schema // of the result; as in BAML, a type_builder has no say in the arguments
	Test     *project.Test   // its arguments are the base; may be nil

	// Overrides replace the test's arguments, by parameter name. They may have their types already, or be written
	// as in a test: a string for an enum, a map for a class or for media. An unknown name is an error.
	Overrides *value.Map
	Dir       string // with slashes, from baml_src: where the path of a file in Overrides starts

	Env      func(name string) (string, bool)
	OnBranch func(diag.Span) // if not nil, is told each branch that a prompt or a template string takes
	Cache    *Cache          // may be nil
}

// Render runs the function's prompt on what [Arguments] returned.
func Render(in Input, args *value.Map, client Client) ([]Message, error) {
	r := &renderer{Input: in, client: client, args: jinja.NewMap(args.Len()), unsupported: in.Schema.UnsupportedText(in.Function.Result)}
	for name, arg := range args.All() {
		r.args.Set(name, r.templateValue(arg))
	}
	text, err := in.Function.Prompt.Render(jinja.Options{Globals: r.global, Filters: filters, OnBranch: in.OnBranch})
	if r.unsupported != nil {
		return nil, r.unsupported
	}
	if r.printErr != nil {
		return nil, diag.Errorf(in.Function.Span, "%v", r.printErr)
	}
	if err != nil {
		return nil, err
	}
	messages, err := r.messages(text)
	if err != nil {
		return nil, diag.Errorf(in.Function.Span, "%v", err)
	}
	return messages, nil
}

// A renderer is the state of one render.
type renderer struct {
	Input
	client   Client
	args     *jinja.Map
	ctx      *jinja.Map
	media    []*value.Media // by the numbers in their markers
	printErr error          // of {{ ctx.output_format }}, since printing an object cannot fail

	unsupported *diag.Diagnostic // the first @alias or @description that was needed and has no text
}

// global looks in BAML's order: a template string hides an argument, which hides ctx, _ and the enums.
func (r *renderer) global(name string) (jinja.Value, bool) {
	if macro, ok := templateString(r.Project, name); ok {
		return macro, true
	}
	if arg, ok := r.args.Get(name); ok {
		return arg, true
	}
	switch name {
	case "ctx":
		return r.context(), true
	case "_":
		return jinja.Host(rolesObject{}), true
	}
	if enum := r.Project.Schema.Enum(name); enum != nil {
		return jinja.Host(enumObject{r, enum}), true
	}
	return jinja.Value{}, false
}

func templateString(p *project.Project, name string) (macro jinja.Value, ok bool) {
	template := p.Templates[name]
	if template == nil {
		return macro, false
	}
	params := make([]string, len(template.Params))
	for i, param := range template.Params {
		params[i] = param.Name
	}
	return jinja.Macro(name, params, template.Body), true
}

// templateValue converts an argument, so that its classes and enums print with their aliases.
func (r *renderer) templateValue(v value.Value) jinja.Value {
	switch v := v.(type) {
	case value.List:
		items := make([]jinja.Value, len(v))
		for i, item := range v {
			items[i] = r.templateValue(item)
		}
		return jinja.DataList(items)
	case *value.Map:
		entries := jinja.NewMap(v.Len())
		for key, item := range v.All() {
			entries.Set(key, r.templateValue(item))
		}
		return entries.Value()
	case *value.Class:
		class, fields := r.Project.Schema.Class(v.Name), jinja.NewClass(v.Fields.Len())
		for name, item := range v.Fields.All() {
			fields.SetField(name, r.fieldLabel(class, name), r.templateValue(item))
		}
		return fields.Value()
	case value.Enum:
		return jinja.Enum(v.Name, r.valueLabel(r.Project.Schema.Enum(v.Type), v.Name))
	case *value.Media:
		r.media = append(r.media, v)
		return jinja.Host(mediaObject(len(r.media) - 1))
	}
	return jinja.Plain(v)
}

// fieldLabel returns the name itself for what only a type_builder declares, or nothing does.
func (r *renderer) fieldLabel(class *project.Class, name string) string {
	if class != nil {
		if field := class.Field(name); field != nil {
			return r.label(&field.Decl)
		}
	}
	return name
}

func (r *renderer) valueLabel(enum *project.Enum, name string) string {
	if enum != nil {
		if v := enum.Value(name); v != nil {
			return r.label(v)
		}
	}
	return name
}

func (r *renderer) label(d *project.Decl) string {
	r.unsupported = cmp.Or(r.unsupported, d.LabelErr)
	return d.Label
}

// An enumObject is the Color of {{ Color.Red }}.
type enumObject struct {
	renderer *renderer
	enum     *project.Enum
}

func (e enumObject) String() string { return "{}" }

// Iterable is false because a loop over an enum is an error in BAML.
func (e enumObject) Iterable() bool { return false }

func (e enumObject) Attr(name string) jinja.Value {
	if v := e.enum.Value(name); v != nil {
		return jinja.Enum(v.Name, e.renderer.label(v))
	}
	return jinja.Value{}
}
