package project

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/value"
)

// A Kind is the form of a type.
type Kind uint8

// The kinds of type.
const (
	StringKind Kind = iota
	IntKind
	FloatKind
	BoolKind
	NullKind
	MediaKind
	LiteralKind
	ListKind
	MapKind
	TupleKind
	UnionKind // T? is a union of T and null
	ClassKind
	EnumKind
	AliasKind // only a recursive alias: all others have been expanded
)

// A Type is a use of a type. Declared types go by name, since a test's type_builder can extend them:
// look them up in that test's [Schema].
type Type struct {
	Kind    Kind
	Name    string      // of a class, an enum or a recursive alias; for media, its [value.MediaKind]
	Literal value.Value // a String, an Int or a Bool
	Key     *Type       // of a map
	Elem    *Type       // of a list or a map
	Members []*Type     // of a tuple or a union; a union is flattened as BAML does it, with null last: only a union with a @check stays nested

	// Constraints hold at this use, with those of an expanded alias. Those of a class or an enum stay on it.
	Constraints []*Constraint
	Span        diag.Span

	shape       uint64 // a hash of all but Constraints and Span, by which a union drops repeats
	plain       uint64 // if not 0, the Hash without Constraints: that of a use which spells out those of its class or enum
	size, depth int    // of the tree, with aliases expanded
}

// Optional reports whether t admits null. For a recursive alias, ask [Schema.Resolve] first.
func (t *Type) Optional() bool {
	return t.Kind == NullKind || t.Kind == UnionKind && slices.ContainsFunc(t.Members, (*Type).Optional)
}

// Parts yields the types that t is directly made of: a map's key comes before its value.
func (t *Type) Parts(yield func(*Type) bool) {
	if t.Key != nil && !yield(t.Key) || t.Elem != nil && !yield(t.Elem) {
		return
	}
	slices.Values(t.Members)(yield)
}

// walk visits t and all that it is made of, but does not enter declared types.
func (t *Type) walk(visit func(*Type)) {
	visit(t)
	for part := range t.Parts {
		part.walk(visit)
	}
}

var primitiveNames = [...]string{StringKind: "string", IntKind: "int", FloatKind: "float", BoolKind: "bool", NullKind: "null"}

// String returns t as it is written in BAML, without constraints.
func (t *Type) String() string {
	switch t.Kind {
	case StringKind, IntKind, FloatKind, BoolKind, NullKind:
		return primitiveNames[t.Kind]
	case LiteralKind:
		return literalText(t.Literal)
	case ListKind:
		if t.Elem.Kind == LiteralKind {
			return "(" + t.Elem.String() + ")[]"
		}
		return t.Elem.operand() + "[]"
	case MapKind:
		return "map<" + t.Key.String() + ", " + t.Elem.String() + ">"
	case TupleKind:
		return "(" + strings.Join(namesOf(t.Members, (*Type).String), ", ") + ")"
	case UnionKind:
		if len(t.Members) == 2 && t.Members[1].Kind == NullKind {
			return t.Members[0].operand() + "?"
		}
		return strings.Join(namesOf(t.Members, (*Type).operand), " | ")
	default:
		return t.Name
	}
}

func (t *Type) operand() string {
	if t.Kind == UnionKind {
		return "(" + t.String() + ")"
	}
	return t.String()
}

func literalText(v value.Value) string {
	switch v := v.(type) {
	case value.String:
		return `"` + string(v) + `"` // a literal type has no escapes
	case value.Int:
		return strconv.FormatInt(int64(v), 10)
	default:
		return strconv.FormatBool(v == value.Bool(true))
	}
}

// A Decl is what classes, enums and their members have in common.
type Decl struct {
	Name        string
	Label       string // what the model reads and writes: the @alias, else Name
	Description string
	Described   bool // it has a @description, perhaps an empty one
	Skip        bool
	Built       bool      // it comes from a type_builder
	Span        diag.Span // of the name

	// These are set if the @alias or the @description is no plain string, such as env.X. It has no text to show a model.
	LabelErr, DescriptionErr *diag.Diagnostic
}

// A Class is a class declaration. Fields from a type_builder follow the declared ones.
type Class struct {
	Decl
	Fields      []*Field
	Constraints []*Constraint
	Dynamic     bool
	Cycle       []string // the classes on a cycle with this one, in the order BAML hoists them; nil if it is on none

	index map[string]*Field
}

// A Field is a field of a class.
type Field struct {
	Decl
	Type *Type
}

// An Enum is an enum declaration. Values from a type_builder follow the declared ones.
type Enum struct {
	Decl
	Values      []*Decl
	Constraints []*Constraint
	Dynamic     bool

	index map[string]*Decl
}

// An Alias is a type alias.
type Alias struct {
	Name  string
	Type  *Type
	Cycle []string // the aliases on a cycle with this one, in the order BAML hoists them; nil if it is on none
	Built bool     // it comes from a type_builder
	Span  diag.Span
}
