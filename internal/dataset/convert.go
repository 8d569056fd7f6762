package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// shownLength is how much of a field a message quotes.
const shownLength = 80

// guess returns what a CSV field looks like. With the error, for a number with two readings, comes its text.
func guess(field string, mark decimalMark) (value.Value, error) {
	trimmed := strings.TrimSpace(field)
	if trimmed == "" {
		return value.Null{}, nil
	}
	if b, ok := readBool(trimmed); ok {
		return b, nil
	}
	if trimmed[0] == '[' || trimmed[0] == '{' || trimmed == "null" {
		if v, err := value.ParseJSON(trimmed); err == nil {
			return v, nil
		}
	}
	number, err := mark.number(trimmed)
	return cmp.Or[value.Value](number, value.String(field)), err
}

// readBool knows the words that spreadsheets save in the larger languages.
func readBool(word string) (b value.Bool, ok bool) {
	if len(word) > len("verdadeiro") {
		return false, false
	}
	switch strings.ToLower(word) {
	case "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero":
		return true, true
	case "false", "falsch", "faux", "falso":
		return false, true
	}
	return false, false
}

// A converter turns fields into untyped arguments. Checking their insides is left to the prompt stage.
type converter struct {
	schema *project.Schema
	mark   decimalMark
}

// members returns the types that t may be, none of them a union.
func (c converter) members(t *project.Type) []*project.Type {
	if t = c.schema.Resolve(t); t.Kind != project.UnionKind {
		return []*project.Type{t}
	}
	var members []*project.Type
	for _, member := range t.Members {
		members = append(members, c.members(member)...)
	}
	return members
}

func (c converter) admits(t *project.Type, kind project.Kind) bool {
	return slices.ContainsFunc(c.members(t), func(member *project.Type) bool { return member.Kind == kind })
}

// wantsMedia reports whether a text given for t names media.
func (c converter) wantsMedia(t *project.Type) bool {
	return c.admits(t, project.MediaKind) && !c.admits(t, project.StringKind)
}

// fromText converts a CSV field. Of a union it takes the first member that fits, but a string or media last.
func (c converter) fromText(t *project.Type, field string) (value.Value, error) {
	if t.Kind == project.StringKind {
		return value.String(field), nil
	}
	trimmed, isText := strings.TrimSpace(field), c.admits(t, project.StringKind)
	if (trimmed == "" || !isText && strings.EqualFold(trimmed, "null")) && c.admits(t, project.NullKind) {
		return value.Null{}, nil
	}
	var reason error
	for _, member := range c.members(t) {
		v, err := c.fromTrimmed(member, trimmed)
		// Where text will do, 007 stays text.
		if _, isInt := v.(value.Int); v != nil && (!isText || !isInt || string(value.JSON(v)) == trimmed) {
			return v, nil
		}
		reason = cmp.Or(reason, err)
	}
	switch {
	case isText:
		return value.String(field), nil
	case trimmed == "":
		return nil, fmt.Errorf("the field is empty, but its parameter has the type %s", t)
	case c.admits(t, project.MediaKind) && trimmed[0] != '{':
		return mediaNamed(trimmed), nil
	case reason != nil:
		return nil, reason
	}
	return nil, fmt.Errorf("%q is not of the type %s", text.Clip(trimmed, shownLength), t)
}

// fromTrimmed returns nil if field is no t, perhaps with the reason.
func (c converter) fromTrimmed(t *project.Type, field string) (value.Value, error) {
	switch t.Kind {
	case project.IntKind:
		n, err := c.mark.number(field)
		// A spreadsheet saves a long integer as 1.23E+11, without its last digits.
		if f, ok := n.(value.Float); ok {
			if !isWhole(f) || strings.ContainsAny(field, "eE") {
				return nil, nil
			}
			return value.Int(f), nil
		}
		return n, err
	case project.FloatKind:
		n, err := c.mark.number(field)
		if i, ok := n.(value.Int); ok {
			return value.Float(i), nil
		}
		return n, err
	case project.BoolKind:
		if b, ok := readBool(field); ok {
			return b, nil
		}
	case project.LiteralKind:
		if guessed, _ := guess(field, c.mark); guessed == t.Literal || value.String(field) == t.Literal {
			return t.Literal, nil
		}
	case project.EnumKind:
		return c.fromEnum(c.schema.Enum(t.Name), field)
	case project.ListKind, project.TupleKind:
		return c.fromJSONText(t, field, '[')
	case project.MapKind, project.ClassKind, project.MediaKind:
		return c.fromJSONText(t, field, '{')
	}
	return nil, nil
}

// isWhole reports whether f is exactly an integer, as 3.0 is.
func isWhole(f value.Float) bool { return math.Abs(float64(f)) <= 1<<53 && f == value.Float(int64(f)) }

func (c converter) fromEnum(enum *project.Enum, field string) (value.Value, error) {
	if enum.Value(field) != nil {
		return value.String(field), nil
	}
	names := make([]string, len(enum.Values))
	for i, v := range enum.Values {
		names[i] = v.Name
	}
	return nil, fmt.Errorf("%q is not a value of %s%s", text.Clip(field, shownLength), enum.Name, diag.Suggest(field, slices.Values(names)))
}

func (c converter) fromJSONText(t *project.Type, field string, opener byte) (value.Value, error) {
	if field == "" || field[0] != opener {
		return nil, fmt.Errorf("%q is not of the type %s; write it as JSON, starting with %c", text.Clip(field, shownLength), t, opener)
	}
	v, err := value.ParseJSON(field)
	if err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", text.Clip(field, shownLength), err)
	}
	return c.fromJSON(t, v), nil
}

// fromJSON returns v with {file} or {url} for each text that stands where t wants media,
// and 3 for 3.0 where it wants an int, since data frames save a column of integers with gaps as floats.
func (c converter) fromJSON(t *project.Type, v value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		if c.wantsMedia(t) {
			return mediaNamed(string(v))
		}
	case value.Float:
		if isWhole(v) && c.admits(t, project.IntKind) && !c.admits(t, project.FloatKind) {
			return value.Int(v)
		}
	case value.List:
		list := slices.Clone(v)
		for i, item := range v {
			if inner := c.itemType(t, i); inner != nil {
				list[i] = c.fromJSON(inner, item)
			}
		}
		return list
	case *value.Map:
		m := value.NewMap(v.Len())
		for key, item := range v.All() {
			if inner := c.entryType(t, key); inner != nil {
				item = c.fromJSON(inner, item)
			}
			m.Set(key, item)
		}
		return m
	}
	return v
}

// itemType returns the type of item i of a list that is a t, or nil if there is not exactly one.
func (c converter) itemType(t *project.Type, i int) *project.Type {
	return c.only(t, func(member *project.Type) *project.Type {
		switch {
		case member.Kind == project.ListKind:
			return member.Elem
		case member.Kind == project.TupleKind && i < len(member.Members):
			return member.Members[i]
		}
		return nil
	})
}

// entryType is itemType for maps and classes.
func (c converter) entryType(t *project.Type, key string) *project.Type {
	return c.only(t, func(member *project.Type) *project.Type {
		switch member.Kind {
		case project.MapKind:
			return member.Elem
		case project.ClassKind:
			if field := c.schema.Class(member.Name).Field(key); field != nil {
				return field.Type
			}
		}
		return nil
	})
}

func (c converter) only(t *project.Type, inside func(*project.Type) *project.Type) (found *project.Type) {
	for _, member := range c.members(t) {
		inner := inside(member)
		if inner != nil && found != nil {
			return nil
		}
		found = cmp.Or(found, inner)
	}
	return found
}

func mediaNamed(name string) *value.Map {
	if name = strings.TrimSpace(name); strings.Contains(name, "://") || strings.HasPrefix(name, "data:") {
		return value.NewMap(1).Set("url", value.String(name))
	}
	return value.NewMap(1).Set("file", value.String(slashed(name)))
}
