package prompt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/constraint"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

const (
	mostFaults  = 10  // that are reported for one argument
	shownLength = 100 // of a value in a message
)

// A coercer gives one argument its parameter's type. Its methods return nil for a value that does not fit.
type coercer struct {
	schema *project.Schema
	dir    string // where the path of a media file starts

	path   steps
	faults []fault
	trials int // unions whose members are being tried; no fault is kept meanwhile
	// tried holds what unions made of lists and maps during a trial. Without it, each level
	// of a recursive union would multiply the work by the number of its members.
	tried map[trial]value.Value
}

type fault struct {
	path    steps
	message string
}

// steps lead from an argument to a value inside it.
type steps []step

type step struct {
	key     string
	index   int
	isIndex bool
}

func (s steps) String() string {
	var b strings.Builder
	for _, step := range s {
		if step.isIndex {
			fmt.Fprintf(&b, "[%d]", step.index)
		} else {
			b.WriteString("." + text.Line(step.key))
		}
	}
	return b.String()
}

func (c *coercer) isQuiet() bool { return c.trials > 0 || len(c.faults) >= mostFaults }

// fail keeps a fault. The message is a function because most faults are those of a trial, which nobody reads.
func (c *coercer) fail(message func() string) value.Value {
	if !c.isQuiet() {
		c.faults = append(c.faults, fault{slices.Clone(c.path), message()})
	}
	return nil
}

func (c *coercer) mismatch(t *project.Type, v value.Value) value.Value {
	return c.fail(func() string { return fmt.Sprintf("%s is not of type %s", shown(v), t) })
}

// shown quotes a value for a message. A list or a map may hold a URL with credentials, so it goes by its kind.
func shown(v value.Value) string {
	switch v := v.(type) {
	case value.List:
		return "a list of " + text.Count(len(v), "item")
	case *value.Map:
		return "this map"
	case *value.Class:
		return "this " + v.Name
	case *value.Media:
		return "this " + string(v.Kind)
	case value.String:
		return text.Line(text.Clip(strconv.Quote(secret.MaskURL(string(v))), shownLength))
	}
	return string(value.JSON(v))
}

// inside coerces a part of a value. An extra field of a dynamic class has no type, so t is nil.
func (c *coercer) inside(at step, t *project.Type, v value.Value) value.Value {
	c.path = append(c.path, at)
	if t == nil {
		v = c.undeclared(v)
	} else {
		v = c.coerce(t, v)
	}
	c.path = c.path[:len(c.path)-1]
	return v
}

func (c *coercer) coerce(t *project.Type, v value.Value) value.Value {
	if checked, ok := v.(*value.Checked); ok {
		v = checked.Value
	}
	if cell, ok := v.(value.Cell); ok {
		v = c.cellAs(t, cell)
	}
	return c.constrained(c.convert(t, v), t.Constraints)
}

// cellAs reads a field of a CSV file as text where text is wanted. A union leaves that to its members.
func (c *coercer) cellAs(t *project.Type, cell value.Cell) value.Value {
	switch {
	case t.Kind == project.StringKind, t.Kind == project.EnumKind, t.Literal == value.String(cell.Text):
		return value.String(cell.Text)
	case (t.Kind == project.UnionKind || t.Kind == project.AliasKind) && (cell.Guess != value.Null{} || !t.Optional()):
		return cell
	}
	return cell.Guess
}

// constrained returns v unless an assert is false. As in BAML, a check only has to be evaluable.
func (c *coercer) constrained(v value.Value, constraints []*project.Constraint) value.Value {
	if v == nil {
		return nil
	}
	for _, rule := range constraints {
		if holds, err := constraint.Holds(rule, v); err != nil {
			return c.fail(func() string { return fmt.Sprintf("a constraint cannot be evaluated on %s: %v", shown(v), err) })
		} else if !holds && rule.Assert {
			return c.fail(func() string { return fmt.Sprintf("%s fails the @assert at %s: %s", shown(v), rule.Span, rule.Source) })
		}
	}
	return v
}

func (c *coercer) convert(t *project.Type, v value.Value) value.Value {
	switch t.Kind {
	case project.AliasKind:
		return c.coerce(c.schema.Alias(t.Name).Type, v)
	case project.UnionKind:
		return c.unified(t, c.union(t, v))
	case project.EnumKind:
		return c.enum(t, v)
	case project.MediaKind:
		return c.media(t, v)
	case project.ListKind:
		if items, ok := v.(value.List); ok {
			return c.list(t, items)
		}
	case project.MapKind:
		if entries := entriesOf(v); entries != nil {
			return c.entries(t, entries)
		}
	case project.ClassKind:
		if fields := entriesOf(v); fields != nil {
			return c.class(c.schema.Class(t.Name), fields)
		}
	case project.TupleKind:
		return c.fail(func() string { return "BAML takes no tuple as an argument" })
	default:
		if converted := scalar(t, v); converted != nil {
			return converted
		}
	}
	return c.mismatch(t, v)
}

// scalar makes text of any scalar, and a float of an int. Nothing else converts: not "5" or 5.0 to an int.
func scalar(t *project.Type, v value.Value) value.Value {
	var kind project.Kind
	switch v := v.(type) {
	case value.String:
		kind = project.StringKind
	case value.Enum:
		return scalar(t, value.String(v.Name))
	case value.Int:
		if kind = project.IntKind; t.Kind == project.FloatKind {
			return value.Float(v)
		}
	case value.Float:
		if kind = project.FloatKind; t.Kind == project.StringKind {
			return value.String(strconv.FormatFloat(float64(v), 'f', -1, 64))
		}
	case value.Bool:
		kind = project.BoolKind
	case value.Null:
		kind = project.NullKind
	default:
		return nil
	}
	switch {
	case t.Kind == kind, t.Literal == v:
		return v
	case t.Kind == project.StringKind:
		return value.String(value.JSON(v))
	}
	return nil
}

func entriesOf(v value.Value) *value.Map {
	if class, ok := v.(*value.Class); ok {
		return class.Fields
	}
	entries, _ := v.(*value.Map)
	return entries
}

func (c *coercer) enum(t *project.Type, v value.Value) value.Value {
	enum := c.schema.Enum(t.Name)
	if typed, ok := v.(value.Enum); ok && typed.Type == t.Name {
		return c.constrained(v, enum.Constraints)
	}
	given, isText := v.(value.String)
	if !isText {
		return c.mismatch(t, v)
	}
	name := string(given)
	if enum.Dynamic || enum.Value(name) != nil {
		return c.constrained(value.Enum{Type: t.Name, Name: name}, enum.Constraints)
	}
	return c.fail(func() string {
		hint := diag.Suggest(name, namesOf(enum.Values, func(d *project.Decl) string { return d.Name }))
		if i := slices.IndexFunc(enum.Values, func(d *project.Decl) bool { return d.Label == name }); i >= 0 {
			hint = fmt.Sprintf("; that is an alias, so write %s", enum.Values[i].Name)
		}
		return fmt.Sprintf("%s has no value %s%s", t.Name, shown(v), hint)
	})
}

func (c *coercer) list(t *project.Type, items value.List) value.Value {
	coerced, fits := make(value.List, len(items)), true
	for i, item := range items {
		coerced[i] = c.inside(step{index: i, isIndex: true}, t.Elem, item)
		if fits = fits && coerced[i] != nil; !fits && c.isQuiet() {
			break
		}
	}
	if !fits {
		return nil
	}
	return coerced
}

// entries checks each key, but keeps it a string.
func (c *coercer) entries(t *project.Type, entries *value.Map) value.Value {
	coerced, fits := value.NewMap(entries.Len()), true
	for key, item := range entries.All() {
		item = c.inside(step{key: key}, t.Elem, item)
		coerced.Set(key, item)
		keyFits := c.inside(step{key: key}, t.Key, value.String(key)) != nil
		if fits = fits && item != nil && keyFits; !fits && c.isQuiet() {
			break
		}
	}
	if !fits {
		return nil
	}
	return coerced
}

// class keeps the fields in the order they were given, and drops unknown ones unless the class is dynamic.
func (c *coercer) class(class *project.Class, given *value.Map) value.Value {
	fits := true
	for _, field := range class.Fields {
		if _, isGiven := given.Get(field.Name); !isGiven && !field.Type.Optional() {
			c.fail(func() string { return missingField(class, field, given) })
			fits = false
		}
	}
	fields := value.NewMap(given.Len())
	for name, item := range given.All() {
		if !fits && c.isQuiet() {
			break
		}
		var t *project.Type
		if field := class.Field(name); field != nil {
			t = field.Type
		} else if !class.Dynamic {
			continue
		}
		item = c.inside(step{key: name}, t, item)
		fits = fits && item != nil
		fields.Set(name, item)
	}
	if !fits {
		return nil
	}
	return c.constrained(&value.Class{Name: class.Name, Fields: fields}, class.Constraints)
}

func missingField(class *project.Class, field *project.Field, given *value.Map) string {
	message := fmt.Sprintf("%s needs the field %s, of type %s", class.Name, field.Name, field.Type)
	if _, isGiven := given.Get(field.Label); isGiven {
		return fmt.Sprintf("%s; %q is its alias, which an argument cannot use", message, field.Label)
	}
	unknown := slices.DeleteFunc(slices.Collect(given.Keys()), func(name string) bool { return class.Field(name) != nil })
	if nearest := diag.Nearest(field.Name, slices.Values(unknown)); nearest != "" {
		return fmt.Sprintf("%s; is %q misspelt?", message, nearest)
	}
	return message
}
