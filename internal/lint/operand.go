package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// An operand is what is known of a value. Nothing is known of the zero operand.
type operand struct {
	typ        *project.Type
	checked    bool // it is part of a result, where a value with a @check stands inside {value, checks}
	unwrapped  bool // it is the value inside
	open       bool // its dynamic classes and enums may hold anything
	unenforced bool // it comes from a template string's parameter, whose type nothing enforces

	object object
	enum   *project.Enum // of an enumObject
}

// An object is a built-in value that has no BAML type.
type object uint8

const (
	noObject     object = iota
	rolesObject         // _ in a prompt
	ctxObject           // ctx
	enumObject          // the Color of Color.Red
	testObject          // _ in an assertion
	checksObject        // _.checks
)

// part returns an operand for a field or an item of o.
func (o operand) part(t *project.Type) operand {
	o.typ, o.unwrapped = t, false
	return o
}

// forms calls visit with each form but null that a value of o can take, and whether that stands inside {value, checks}.
func (r *reading) forms(o operand, visit func(t *project.Type, wrapped bool)) {
	r.formsOnce(o, map[string]bool{}, visit)
}

// formsOnce enters each recursive alias once, though many unions may lead to it.
func (r *reading) formsOnce(o operand, entered map[string]bool, visit func(t *project.Type, wrapped bool)) {
	switch t := o.typ; {
	case t == nil || t.Kind == project.NullKind || t.Kind == project.AliasKind && entered[t.Name]:
	case o.checked && !o.unwrapped && r.hasCheck(t):
		visit(t, true)
	case t.Kind == project.AliasKind:
		entered[t.Name] = true
		r.formsOnce(o.part(r.schema.Alias(t.Name).Type), entered, visit)
	case t.Kind == project.UnionKind:
		for _, member := range t.Members {
			r.formsOnce(o.part(member), entered, visit)
			if o.checked && r.hasCheck(member) { // a member's checks do not always run
				plain := o.part(member)
				plain.unwrapped = true
				r.formsOnce(plain, entered, visit)
			}
		}
	default:
		visit(t, false)
	}
}

func (r *reading) hasCheck(t *project.Type) bool {
	return project.HasCheck(t.Constraints) || project.HasCheck(r.schema.BlockConstraints(t))
}

// item returns an item of o, if that can only be a list.
func (r *reading) item(o operand) (item operand) {
	count := 0
	r.forms(o, func(t *project.Type, wrapped bool) {
		if count++; count == 1 && !wrapped && t.Kind == project.ListKind {
			item = o.part(t.Elem)
		} else {
			item = operand{}
		}
	})
	return item
}

// attributePath checks the "a.b" by which a filter reaches into each item.
func (r *reading) attributePath(item operand, at jinja.Expr, path string) {
	for name := range strings.SplitSeq(path, ".") {
		if strings.ContainsAny(name, ",0123456789") { // several keys, or an index
			return
		}
		item = r.member(item, at, at, name)
	}
}

// member checks owner.name, which is the expression whole.
func (r *reading) member(owner operand, whole jinja.Expr, at jinja.Node, name string) (found operand) {
	if owner.object != noObject {
		return r.objectMember(owner, whole, at, name)
	}
	forms, matches := 0, 0
	r.forms(owner, func(t *project.Type, wrapped bool) {
		forms++
		if field, ok := r.field(owner, t, wrapped, name); ok {
			found = field
			matches++
		}
	})
	if matches == 1 {
		return found
	}
	if forms > 0 && matches == 0 && !r.expectedMissing(whole) {
		r.reporter(owner)(at, "%s has no field %q%s", shown(owner.typ), name, r.fieldHint(owner, name))
	}
	return operand{}
}

func (r *reading) reporter(o operand) func(jinja.Node, string, ...any) {
	if o.unenforced {
		return r.warnf
	}
	return r.errorf
}

func shown(t *project.Type) string { return text.Clip(t.String(), 120) }

// field returns what name gives on t, one of owner's forms, and whether it gives anything.
func (r *reading) field(owner operand, t *project.Type, wrapped bool, name string) (operand, bool) {
	length := name == "length" && r.dialect == inAssertion
	switch {
	case t.Kind == project.MapKind && (wrapped || length): // a map with a @check gains a key instead
		return operand{}, true
	case wrapped && name == "value":
		owner.typ, owner.unwrapped = t, true
		return owner, true
	case wrapped:
		return operand{}, name == "checks" || length
	case t.Kind == project.MapKind:
		return owner.part(t.Elem), true
	case t.Kind == project.ClassKind:
		class := r.schema.Class(t.Name)
		if f := class.Field(name); f != nil {
			return owner.part(f.Type), true
		}
		return operand{}, length || class.Dynamic && owner.open
	case t.Kind == project.EnumKind && r.dialect == inPrompt:
		return operand{}, name == "value"
	case t.Kind == project.IntKind || t.Kind == project.FloatKind || t.Kind == project.BoolKind:
		return operand{}, false
	default:
		return operand{}, length || t.Kind == project.MediaKind
	}
}

func (r *reading) fieldHint(owner operand, name string) (hint string) {
	var names []string
	r.forms(owner, func(t *project.Type, wrapped bool) {
		switch {
		case wrapped:
			hint = ": it has a @check, so it holds only value and checks"
		case t.Kind == project.ClassKind:
			for _, f := range r.schema.Class(t.Name).Fields {
				if names = append(names, f.Name); f.Label == name {
					hint = fmt.Sprintf(": that is the alias of %s, and a field goes by its name", f.Name)
				}
			}
		case name == "length" && r.dialect != inAssertion:
			hint = "; write |length"
		}
	})
	if hint == "" {
		return diag.Suggest(name, slices.Values(names))
	}
	return hint
}

func (r *reading) objectMember(owner operand, whole jinja.Expr, at jinja.Node, name string) operand {
	var names []string
	message := "_ has no %q%s"
	switch owner.object {
	case rolesObject:
		names = []string{"role", "chat"}
	case ctxObject:
		names, message = []string{"output_format", "client", "tags"}, "ctx has no %q%s"
	case enumObject:
		if owner.enum.Value(name) != nil {
			return operand{}
		}
		names, message = valueNames(owner.enum), owner.enum.Name+" has no value %q%s"
	case checksObject:
		names, message = checkNames(r.earlier), "there is no earlier check %q%s"
	case testObject:
		switch {
		case name == "result":
			return r.this
		case name == "checks":
			return operand{object: checksObject}
		case name == "row" && r.data[r.test] == "" && !r.expectedMissing(whole):
			r.errorf(at, "this test has no rows; put %s.%s.csv or .jsonl beside its file", r.test.FunctionName, r.test.Name)
		}
		names = []string{"result", "checks", "latency_ms", "row"}
	}
	// In an assertion _.checks is a map, with a map's methods.
	method := owner.object == checksObject && slices.Contains([]string{"length", "contains", "get", "items", "keys", "values"}, name)
	if !slices.Contains(names, name) && !method && !r.expectedMissing(whole) {
		r.errorf(at, message, name, diag.Suggest(name, slices.Values(names)))
	}
	return operand{}
}

func valueNames(enum *project.Enum) []string {
	return slices.Collect(namesOf(enum.Values, func(v *project.Decl) string { return v.Name }))
}

// compare reports other if it is a string that o, an enum or a choice of literals, can never equal.
func (r *reading) compare(o operand, other jinja.Expr) {
	wanted, ok := stringLiteral(other)
	if !ok {
		return
	}
	possible, hint := false, ""
	var choices []string
	r.forms(o, func(t *project.Type, wrapped bool) {
		literal, isString := t.Literal.(value.String)
		switch {
		case possible:
		case !wrapped && isString:
			possible, choices = string(literal) == wanted, append(choices, string(literal))
		case !wrapped && t.Kind == project.EnumKind:
			enum := r.schema.Enum(t.Name)
			if possible = enum.Value(wanted) != nil || enum.Dynamic && o.open; possible {
				return
			}
			for _, v := range enum.Values {
				if choices = append(choices, v.Name); v.Label == wanted {
					hint = fmt.Sprintf(": that is the alias of %s, and a value goes by its name", v.Name)
				}
			}
		default:
			possible = true
		}
	})
	if possible || choices == nil {
		return
	}
	if hint == "" {
		hint = diag.Suggest(wanted, slices.Values(choices))
	}
	r.reporter(o)(other, "%s has no value %q%s", shown(o.typ), wanted, hint)
}
