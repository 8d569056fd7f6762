package syntax

import "github.com/bamltest/bamltest/internal/diag"

// A File is the declarations of one source file, or of one type_builder block, each kind in the order written.
type File struct {
	Types     []*TypeDecl
	Blocks    []*Block
	Templates []*Template
	Skipped   []Name // the functions that are written in the expression language
}

// A Name is a word and its place.
type Name struct {
	Text string
	Span diag.Span
}

// A Keyword starts a declaration.
type Keyword string

// The keywords.
const (
	Class          Keyword = "class"
	Enum           Keyword = "enum"
	Alias          Keyword = "type"
	Function       Keyword = "function"
	Test           Keyword = "test"
	Client         Keyword = "client"
	RetryPolicy    Keyword = "retry_policy"
	Generator      Keyword = "generator"
	TemplateString Keyword = "template_string"
)

// A TypeDecl is a class, an enum or a type alias.
type TypeDecl struct {
	Keyword    Keyword
	Name       Name
	Extends    bool // written after "dynamic" in a type_builder
	Members    []*Member
	Attributes []*Attribute // those with @@
	Target     *Type        // of an alias; nil after a syntax error
}

// A Member is a field of a class or a value of an enum.
type Member struct {
	Name       Name
	Type       *Type        // or nil
	Attributes []*Attribute // with a Type, those that are not about it
}

// An Attribute is @name(args) or @@name(args).
type Attribute struct {
	Name string
	Args []*Value
	Span diag.Span // from the @ through the name

	parenthesized bool
}

// IsConstraint reports whether a is a check or an assert.
func (a *Attribute) IsConstraint() bool { return a.Name == "check" || a.Name == "assert" }

// IsStreaming reports whether a is one of the attributes that only matter to partial results.
func (a *Attribute) IsStreaming() bool {
	return a.Name == "stream.done" || a.Name == "stream.not_null" || a.Name == "stream.with_state"
}

// A TypeKind is the form in which a type is written.
type TypeKind uint8

// The forms of type, with what Type.Text and Type.Items hold for each.
const (
	NamedType  TypeKind = iota // a primitive, true, false or a declared type; the name
	StringType                 // a literal; the text between the quotes
	NumberType                 // a literal; the digits
	ListType                   // the element
	MapType                    // the key and the value
	TupleType                  // the members
	UnionType                  // the members
)

// A Type is a type as written.
type Type struct {
	Kind       TypeKind
	Text       string
	Items      []*Type
	Optional   bool // a ? follows it
	Attributes []*Attribute
	Span       diag.Span
}

// A Param is a parameter of a function or a template string.
type Param struct {
	Name Name
	Type *Type // or nil
}

// A Block is a function, a test, a client, a retry policy or a generator.
type Block struct {
	Keyword    Keyword
	Name       Name
	Params     []Param
	Result     *Type // or nil
	Entries    Entries
	Attributes []*Attribute // the checks and asserts of a test
	Builder    *File        // the type_builder of a test, or nil
	Broken     bool         // a syntax error cut it short, so only its name counts
	Span       diag.Span    // from the keyword through the closing brace
}

// A Template is a template_string.
type Template struct {
	Name   Name
	Params []Param
	Body   *Value // a raw string; nil after a syntax error
}
