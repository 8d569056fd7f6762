package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// clientSource declares the client that random functions use. Nothing is ever sent to it.
const clientSource = `client<llm> Model {
  provider openai-generic
  options {
    base_url "http://localhost:1/v1"
    model "m"
  }
}
`

// A randomSchema is a set of declarations, and a source of types that use them.
// A few are invalid, such as those with a cycle of required fields: skip those that BAML does not load.
type randomSchema struct {
	*rand.Rand
	source                  strings.Builder
	classes, enums, aliases []string
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

// some returns n different items.
func some(r *rand.Rand, n int, from ...string) []string {
	r.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
	return from[:n]
}

func newSchema(r *rand.Rand) *randomSchema {
	s := &randomSchema{Rand: r}
	s.enums = some(r, 1+r.IntN(2), "Status", "Color", "Level")
	s.classes = some(r, 1+r.IntN(4), "Person", "Item", "Node", "Report", "Step")
	for _, name := range s.enums {
		s.declareEnum(name)
	}
	for _, name := range some(r, r.IntN(3), "Value", "Tree", "Entry") {
		s.declareAlias(name)
	}
	for i := range s.classes {
		s.declareClass(i)
	}
	return s
}

// String returns the declarations.
func (s *randomSchema) String() string { return s.source.String() }

func (s *randomSchema) printf(format string, args ...any) { fmt.Fprintf(&s.source, format, args...) }

func (s *randomSchema) declareEnum(name string) {
	s.printf("enum %s {\n", name)
	aliases := some(s.Rand, 5, "k1", "in progress", "très bien", "n/a", "Done!", "C++", "是", "open-ended", "Straße")
	for i, v := range some(s.Rand, 1+s.IntN(5), "Open", "Closed", "PAID", "Unpaid", "InProgress", "NOT_SURE", "A", "Red", "DarkRed", "None") {
		s.printf("  %s", v)
		if oneIn(s.Rand, 4) {
			s.printf(" @alias(%q)", aliases[i])
		}
		if oneIn(s.Rand, 4) {
			s.printf(" @description(%q)", pick(s.Rand, "nothing to do", "the red one", "Open or closed", "paid in full."))
		}
		if i > 0 && oneIn(s.Rand, 15) {
			s.printf(" @skip")
		}
		s.printf("\n")
	}
	if oneIn(s.Rand, 10) {
		s.printf("  @%s\n", s.constraint(`this != "Open"`, `this|length > 3`))
	}
	s.printf("}\n")
}

func (s *randomSchema) declareAlias(name string) {
	body := s.constrainedType(2, 0)
	if oneIn(s.Rand, 3) {
		body = strings.ReplaceAll(pick(s.Rand,
			"int | float | bool | string | null | @[] | map<string, @>", "int | @[]", "map<string, @>", "@[]", "string | map<string, @>",
			pick(s.Rand, s.classes...)+" | @[]"), "@", name)
	}
	s.printf("type %s = %s\n", name, body)
	s.aliases = append(s.aliases, name)
}

func (s *randomSchema) declareClass(index int) {
	s.printf("class %s {\n", s.classes[index])
	aliases := some(s.Rand, 5, "Full Name", "e-mail", "número", "ID", "the.key", "名前", "first_name")
	fields := some(s.Rand, pick(s.Rand, 1, 1, 2, 2, 3, 3, 4, 5), "name", "age", "tags", "kind", "next", "is_done", "score", "items", "userName", "note")
	for i, field := range fields {
		if i > 0 && oneIn(s.Rand, 20) {
			s.printf("  %s string? @skip\n", field)
			continue
		}
		s.printf("  %s %s", field, s.constrainedType(2, index))
		if oneIn(s.Rand, 6) {
			s.printf(" @alias(%q)", aliases[i])
		}
		if oneIn(s.Rand, 6) {
			s.printf(" @description(%q)", pick(s.Rand, "as written", "in euros, if known"))
		}
		s.printf("\n")
	}
	if oneIn(s.Rand, 8) {
		s.printf("  @%s\n", s.constraint("this."+fields[0]+" is string", "this."+fields[0]+" != 0", "this."+fields[0]+" is not none"))
	}
	s.printf("}\n")
}

// extend returns the declarations with a class and an enum made dynamic, and the content of a type_builder that adds to them.
func (s *randomSchema) extend() (declarations, builder string) {
	class, enum := "class "+pick(s.Rand, s.classes...)+" {\n", "enum "+pick(s.Rand, s.enums...)+" {\n"
	declarations = strings.NewReplacer(class, class+"  @@dynamic\n", enum, enum+"  @@dynamic\n").Replace(s.String())
	s.source.Reset()
	s.classes, s.enums = append(s.classes, "Extra"), append(s.enums, "Mood")
	s.declareEnum("Mood")
	s.declareAlias("Added")
	s.declareClass(len(s.classes) - 1)
	s.printf("dynamic %s  more %s\n}\n", class, s.randomType())
	s.printf("dynamic %s  Other%s\n}\n", enum, pick(s.Rand, "", ` @alias("else")`, ` @description("the rest")`, " @skip"))
	return declarations, s.String()
}

// randomType returns a type for a parameter or a result.
func (s *randomSchema) randomType() string {
	if oneIn(s.Rand, 3) {
		return pick(s.Rand, s.classes...)
	}
	return s.constrainedType(2, len(s.classes))
}

func (s *randomSchema) constrainedType(depth, required int) string {
	t, expressions := s.anyType(depth, required)
	for oneIn(s.Rand, 7) {
		t += " " + s.constraint(expressions...)
	}
	return t
}

func (s *randomSchema) constraint(expressions ...string) string {
	if oneIn(s.Rand, 2) {
		return fmt.Sprintf("@assert({{ %s }})", pick(s.Rand, expressions...))
	}
	return fmt.Sprintf("@check(c%d, {{ %s }})", s.IntN(8), pick(s.Rand, expressions...))
}

// anyType returns a type, and expressions that suit it. Only the first required classes may appear outside
// a list, a map or an optional, which keeps most cycles finite.
func (s *randomSchema) anyType(depth, required int) (t string, expressions []string) {
	sized, mixed := []string{"this|length > 0", "this|length < 3"}, []string{"this is float", "this is string", "this != 1", "this is not none"}
	inner := func(required int) string {
		t, expressions := s.anyType(depth-1, required)
		if oneIn(s.Rand, 12) {
			return "(" + t + " " + s.constraint(expressions...) + ")"
		}
		if strings.ContainsAny(t, "|?") {
			return "(" + t + ")"
		}
		return t
	}
	switch n := s.IntN(10 + 9*min(depth, 1)); {
	case n < 2:
		return "string", append(sized, `"a" in this`)
	case n < 4:
		return pick(s.Rand, "int", "int", "float"), []string{"this > 0", "this < 50", "this is odd"}
	case n == 4:
		return "bool", []string{"this", "not this"}
	case n == 5:
		return pick(s.Rand, `"yes"`, `"no"`, `"not sure"`, `"A"`, `"café"`, "1", "2", "-7", "true", "false"), mixed
	case n == 6 && len(s.aliases) > 0:
		return pick(s.Rand, s.aliases...), mixed
	case n < 8 || n < 10 && required == 0:
		return pick(s.Rand, s.enums...), []string{`this != "Open"`}
	case n < 10:
		return pick(s.Rand, s.classes[:required]...), mixed
	case n < 13:
		return inner(len(s.classes)) + "[]", sized
	case n < 15:
		return inner(len(s.classes)) + "?", mixed
	case n == 15:
		return fmt.Sprintf("map<%s, %s>", pick(s.Rand, "string", "string", s.enums[0], `"a" | "b"`), inner(len(s.classes))), sized
	}
	members := []string{inner(required)}
	for range 1 + s.IntN(3) {
		members = append(members, inner(len(s.classes)))
	}
	if oneIn(s.Rand, 6) {
		members = append(members, "null")
	}
	return strings.Join(members, " | "), mixed
}
