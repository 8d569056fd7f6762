package syntax

import (
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
)

// A ValueKind says how a value was written.
type ValueKind uint8

// The kinds of value, with what Value.Text holds for each.
const (
	StringValue     ValueKind = iota // quoted, raw or unquoted; the decoded text
	NumberValue                      // the digits as written
	BoolValue                        // "true" or "false"
	NullValue                        // "null"
	EnvValue                         // env.NAME; the name
	ExpressionValue                  // {{ ... }}; what is between the braces
	CallValue                        // Name(args); the name, with the arguments in Items
	ListValue
	MapValue
)

// A Value is written in a block, in args or options, or as an attribute's argument.
type Value struct {
	Kind    ValueKind
	Text    string
	Items   []*Value
	Entries Entries // of a map
	Span    diag.Span

	dropped bool // BAML leaves it out of the list or map that it is written in
}

// An Entry is one key of a map or a block, with its value.
type Entry struct {
	Key     string
	KeySpan diag.Span
	Value   *Value
}

// Entries are those of a map or a block, as written: a key may repeat, and then the last wins.
type Entries []Entry

// Get returns the value of key, or nil.
func (entries Entries) Get(key string) *Value {
	for _, e := range slices.Backward(entries) {
		if e.Key == key {
			return e.Value
		}
	}
	return nil
}
