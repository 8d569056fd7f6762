package scaffold

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// Types that refer to each other can call for exponentially many values.
const (
	generousParts = 200    // past this many, a sample has only what its type requires
	maxParts      = 10_000 // past this many, there is no sample
)

// addedValue is what a type_builder gives a dynamic enum that has no value of its own.
const addedValue = "Example"

var mediaExtensions = map[value.MediaKind]string{value.Image: "png", value.Audio: "mp3", value.PDF: "pdf", value.Video: "mp4"}

// A sampler writes example values as BAML source.
type sampler struct {
	schema     *project.Schema
	open       map[string]bool // the classes and aliases whose values are being written
	parts      int
	emptyEnums []string // the dynamic enums that need addedValue
}

// value returns an example of type t for the parameter or field called name.
// It fails if the example would have to contain a class or an alias that is already open.
func (s *sampler) value(t *project.Type, name string) (string, bool) {
	if s.parts++; s.parts > maxParts {
		return "", false
	}
	switch t.Kind {
	case project.StringKind:
		return `"example ` + name + `"`, true
	case project.IntKind:
		return "1", true
	case project.FloatKind:
		return "1.5", true
	case project.BoolKind:
		return "true", true
	case project.NullKind:
		return "null", true
	case project.LiteralKind:
		return literal(t), true
	case project.MediaKind:
		extension := mediaExtensions[value.MediaKind(t.Name)]
		return enclose("{", "}", `// or, for a path from this file: file "example.`+extension+`"`,
			`url "https://example.com/example.`+extension+`"`), true
	case project.EnumKind:
		return s.enum(s.schema.Enum(t.Name))
	case project.UnionKind:
		return s.union(t, name)
	case project.ListKind, project.MapKind:
		return s.collection(t, name), true
	case project.TupleKind:
		return s.tuple(t, name)
	}
	if s.open[t.Name] {
		return "", false
	}
	s.open[t.Name] = true
	defer delete(s.open, t.Name)
	if t.Kind == project.AliasKind {
		return s.value(s.schema.Alias(t.Name).Type, name)
	}
	return s.class(s.schema.Class(t.Name))
}

func (s *sampler) enum(enum *project.Enum) (string, bool) {
	if i := slices.IndexFunc(enum.Values, func(v *project.Decl) bool { return !v.Skip }); i >= 0 {
		return enum.Values[i].Name, true
	}
	if enum.Dynamic && !slices.Contains(s.emptyEnums, enum.Name) {
		s.emptyEnums = append(s.emptyEnums, enum.Name)
	}
	return addedValue, enum.Dynamic
}

func (s *sampler) union(t *project.Type, name string) (string, bool) {
	if s.parts > generousParts && t.Optional() {
		return "null", true
	}
	for _, member := range t.Members {
		if sample, ok := s.value(member, name); ok {
			return sample, true
		}
	}
	return "", false
}

// collection returns a list or a map with one item, or with none.
func (s *sampler) collection(t *project.Type, name string) string {
	item, ok := "", false
	if s.parts <= generousParts {
		item, ok = s.value(t.Elem, name)
	}
	switch {
	case t.Kind == project.MapKind:
		if key, hasKey := s.value(t.Key, "key"); ok && hasKey {
			return enclose("{", "}", key+" "+item)
		}
		return "{}"
	case !ok:
		return "[]"
	case strings.Contains(item, "\n"):
		return enclose("[", "]", item)
	}
	return "[" + item + "]"
}

func (s *sampler) tuple(t *project.Type, name string) (string, bool) {
	var items []string
	for _, member := range t.Members {
		item, ok := s.value(member, name)
		if !ok {
			return "", false
		}
		items = append(items, item)
	}
	return enclose("[", "]", items...), true
}

func (s *sampler) class(class *project.Class) (string, bool) {
	var fields []string
	for _, field := range class.Fields {
		if field.Skip {
			continue
		}
		sample, ok := s.value(field.Type, field.Name)
		if !ok {
			return "", false
		}
		// Left out, since baml-cli reads null as text where the type admits a string.
		if sample != "null" || field.Type.Kind == project.NullKind {
			fields = append(fields, field.Name+" "+sample)
		}
	}
	return enclose("{", "}", fields...), true
}

// literal returns the value of a literal type.
func literal(t *project.Type) string {
	text, ok := t.Literal.(value.String)
	if !ok {
		return string(value.JSON(t.Literal))
	}
	return `"` + strings.NewReplacer(`\`, `\x5c`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(string(text)) + `"`
}

// enclose returns entries between brackets, indented, one a line.
func enclose(opening, closing string, entries ...string) string {
	if len(entries) == 0 {
		return opening + closing
	}
	return opening + "\n  " + strings.ReplaceAll(strings.Join(entries, "\n"), "\n", "\n  ") + "\n" + closing
}
