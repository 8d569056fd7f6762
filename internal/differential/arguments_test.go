package differential

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// textPieces are what printing, YAML and TOON must quote or escape, and some plain words.
var textPieces = []string{
	"a", "Ada", "two words", "café", "名前", "😀", "e\u0301", "ß", "true", "null", "~", "yes", "12", "007", "-1.5", "2e5", "0x1F", ".inf", "1_000", "2024-01-02",
	" ", " ", "\n", "\n", "\n\n", "\t", "\r\n", "\u00a0", "\u2028", "\x01", "\ufeff", ":", ": ", "- ", "-", "?", "#", " #", ",", "|", "'", `"`, `\`,
	"[", "{", "}", "&", "<b>", "%", "---", "{{ x }}", strings.Repeat("long ", 30),
}

func awkwardText(r *rand.Rand) string {
	var text strings.Builder
	for range pick(r, 0, 1, 1, 1, 2, 2, 3, 5) {
		text.WriteString(pick(r, textPieces...))
	}
	return text.String()
}

func randomArguments(r *rand.Rand, schema *project.Schema, function *project.Function) *value.Map {
	args := &value.Map{}
	for _, param := range function.Params {
		if !param.Type.Optional() || !oneIn(r, 4) {
			args.Set(param.Name, randomArgument(r, schema, param.Type, 4))
		}
	}
	return args
}

// randomArgument returns a value written as in a test. It has the shape of t, but may fail an assert.
func randomArgument(r *rand.Rand, schema *project.Schema, t *project.Type, depth int) value.Value {
	size := pick(r, 0, 1, 2, 2, 3) * min(max(depth, 0), 1)
	switch t = schema.Resolve(t); {
	case depth < -4, depth <= 0 && t.Optional():
		return value.Null{}
	case t.Kind == project.UnionKind:
		return randomArgument(r, schema, randomMember(r, t), depth-1)
	case t.Kind == project.ListKind:
		items := value.List{}
		for range size {
			items = append(items, randomArgument(r, schema, t.Elem, depth-1))
		}
		return items
	case t.Kind == project.MapKind:
		entries := &value.Map{}
		for range size {
			key := string(randomArgument(r, schema, t.Key, depth).(value.String))
			if _, err := strconv.Atoi(key); err != nil { // JavaScript would move a number to the front
				entries.Set(key, randomArgument(r, schema, t.Elem, depth-1))
			}
		}
		return entries
	case t.Kind == project.ClassKind:
		declared, fields := schema.Class(t.Name).Fields, &value.Map{}
		for _, i := range r.Perm(len(declared)) {
			if !declared[i].Type.Optional() || !oneIn(r, 4) {
				fields.Set(declared[i].Name, randomArgument(r, schema, declared[i].Type, depth-1))
			}
		}
		return fields
	}
	return randomScalarArgument(r, schema, t)
}

// randomMember picks no scalar that comes after a string member, since only a test block would make text of it.
func randomMember(r *rand.Rand, union *project.Type) *project.Type {
	i := r.IntN(len(union.Members))
	text := slices.IndexFunc(union.Members[:i], func(t *project.Type) bool { return t.Kind == project.StringKind })
	if text >= 0 && slices.Contains([]project.Kind{project.IntKind, project.FloatKind, project.BoolKind, project.LiteralKind}, union.Members[i].Kind) {
		i = text
	}
	return union.Members[i]
}

func randomScalarArgument(r *rand.Rand, schema *project.Schema, t *project.Type) value.Value {
	switch t.Kind {
	case project.StringKind:
		return value.String(awkwardText(r))
	case project.IntKind:
		return pick[value.Int](r, 0, 1, 2, 3, 7, 42, -5, 1234567)
	case project.FloatKind:
		return pick[value.Value](r, value.Int(2), value.Float(0.5), value.Float(-12.25), value.Float(0.00005), value.Float(1e-7), value.Float(0.1+0.7))
	case project.BoolKind:
		return value.Bool(oneIn(r, 2))
	case project.LiteralKind:
		return t.Literal
	case project.EnumKind:
		return value.String(pick(r, schema.Enum(t.Name).Values...).Name)
	case project.MediaKind:
		return value.NewMap(1).Set("url", value.String("http://localhost:1/a.png"))
	}
	return value.Null{}
}
