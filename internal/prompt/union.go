package prompt

import (
	"fmt"
	"slices"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A trial is a union with one list or one map, which goes by its address.
type trial struct {
	union   *project.Type
	list    *value.Value
	entries *value.Map
}

// union takes the first member that fits. But null stays null where the union admits it, as when an application
// passes it; baml-cli test would hand it to a string member as the text "null".
func (c *coercer) union(t *project.Type, v value.Value) value.Value {
	if v == (value.Null{}) && slices.ContainsFunc(t.Members, func(m *project.Type) bool { return c.schema.Resolve(m).Optional() }) {
		return v
	}
	if len(t.Members) == 2 && t.Members[1].Kind == project.NullKind {
		return c.coerce(t.Members[0], v)
	}
	if coerced := c.tryOnce(t, v); coerced != nil || c.isQuiet() {
		return coerced
	}
	// If only one member has the shape of the value, its faults say more than a list of all the members.
	alike := slices.DeleteFunc(slices.Clone(t.Members), func(m *project.Type) bool { return !hasShape(m, v) })
	if len(alike) == 1 || len(alike) > 1 && !slices.ContainsFunc(alike, func(m *project.Type) bool { return m.Kind != project.MediaKind }) {
		return c.coerce(alike[0], v)
	}
	return c.mismatch(t, v)
}

// unified refuses a map for a union of maps with different keys, since BAML does, in an application too.
func (c *coercer) unified(t *project.Type, coerced value.Value) value.Value {
	if _, isMap := coerced.(*value.Map); isMap {
		if keys := c.keyTypes(t); len(slices.Compact(keys)) > 1 {
			return c.fail(func() string { return fmt.Sprintf("BAML takes no map for %s, whose maps differ in their keys", t) })
		}
	}
	return coerced
}

func (c *coercer) keyTypes(t *project.Type) (keys []string) {
	switch t = c.schema.Resolve(t); t.Kind {
	case project.MapKind:
		return []string{t.Key.String()}
	case project.UnionKind:
		for _, member := range t.Members {
			keys = append(keys, c.keyTypes(member)...)
		}
	}
	return keys
}

func hasShape(t *project.Type, v value.Value) bool {
	switch v.(type) {
	case value.List:
		return t.Kind == project.ListKind
	case *value.Map, *value.Class:
		return t.Kind == project.ClassKind || t.Kind == project.MapKind || t.Kind == project.MediaKind
	case value.String:
		return t.Kind == project.EnumKind || t.Kind == project.StringKind || t.Kind == project.MediaKind
	}
	return false
}

func (c *coercer) tryOnce(t *project.Type, v value.Value) value.Value {
	key := trial{union: t, entries: entriesOf(v)}
	if items, _ := v.(value.List); len(items) > 0 {
		key.list = &items[0]
	}
	if coerced, known := c.tried[key]; known {
		return coerced
	}
	coerced := c.try(t, v)
	if c.trials > 0 && (key.list != nil || key.entries != nil) {
		if c.tried == nil {
			c.tried = map[trial]value.Value{}
		}
		c.tried[key] = coerced
	}
	return coerced
}

func (c *coercer) try(t *project.Type, v value.Value) value.Value {
	c.trials++
	defer func() { c.trials-- }()
	if named := namedMember(t, v); named != nil {
		if coerced := c.coerce(named, v); coerced != nil {
			return coerced
		}
	}
	for _, member := range t.Members {
		coerced := c.coerce(member, v)
		// baml-cli coerces twice, so an earlier member can take the text that a number has become.
		if text, isText := coerced.(value.String); isText && coerced != v {
			return c.try(t, text)
		}
		if coerced != nil {
			return coerced
		}
	}
	return nil
}

// namedMember returns the member that v asks for by its own type or, among kinds of media, by its extension.
func namedMember(t *project.Type, v value.Value) *project.Type {
	var name string
	switch v := v.(type) {
	case *value.Class:
		name = v.Name
	case value.Enum:
		name = v.Type
	case *value.Map:
		name = string(kindByExtension(v))
		if !slices.ContainsFunc(t.Members, func(m *project.Type) bool { return m.Kind == project.MediaKind && m.Name != name }) {
			return nil
		}
	}
	if i := slices.IndexFunc(t.Members, func(m *project.Type) bool { return name != "" && m.Name == name }); i >= 0 {
		return t.Members[i]
	}
	return nil
}
