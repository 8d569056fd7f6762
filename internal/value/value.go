// Package value holds BAML's values: test arguments, client options and parsed replies.
// A value is not changed once it has been handed on, so goroutines may share it.
package value

// A Value is one of the types of this package. It is never nil; BAML's null is [Null].
type Value interface{ isValue() }

type (
	// Null is BAML's null.
	Null struct{}
	// Bool is a BAML bool.
	Bool bool
	// Int is a BAML int.
	Int int64
	// Float is a BAML float.
	Float float64
	// String is a BAML string.
	String string
	// List is a BAML list.
	List []Value
)

// An Enum is one value of an enum. Both names are the declared ones, never aliases.
type Enum struct{ Type, Name string }

// A Class is an instance of a class. Its fields go by their declared names, never by aliases.
type Class struct {
	Name   string
	Fields *Map
}

// Checked is a value whose type has a @check.
type Checked struct {
	Value  Value
	Checks []Check
}

// A Check is the outcome of one @check on a value.
type Check struct {
	Name, Expression string
	Passed           bool
}

// A Cell is a field of a CSV file, which has no type of its own. It acts as Guess,
// except that a comparison with a string uses Text: so 007 can equal both 7 and "007".
type Cell struct {
	Text  string
	Guess Value
}

// A MediaKind is the name of a media type in BAML.
type MediaKind string

// The kinds of media.
const (
	Image MediaKind = "image"
	Audio MediaKind = "audio"
	PDF   MediaKind = "pdf"
	Video MediaKind = "video"
)

// Media names an image, a clip or a document by exactly one of File, URL and Base64. It has not been read.
type Media struct {
	Kind      MediaKind
	File      string // with slashes, from baml_src; it may lead outside, which reading it refuses
	URL       string
	Base64    string // perhaps a data URL
	MediaType string // as the user gave it, or ""
}

func (Null) isValue()     {}
func (Bool) isValue()     {}
func (Int) isValue()      {}
func (Float) isValue()    {}
func (String) isValue()   {}
func (List) isValue()     {}
func (*Map) isValue()     {}
func (Enum) isValue()     {}
func (*Class) isValue()   {}
func (*Checked) isValue() {}
func (Cell) isValue()     {}
func (*Media) isValue()   {}
