package jsonish

import (
	"math"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/value"
)

// A Kind is the form of a node.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Int
	Uint // an integer above the range of int64
	Float
	String
	List
	Object
	Choice   // Items are other readings of Text
	Fence    // Items[0] is the content of a code block, and Text its label
	Repaired // Items[0] is one of several values repaired out of one text
)

// A Flaw is a way in which repair lost part of a value.
type Flaw uint8

// The flaws.
const (
	Whole     Flaw = iota
	Cut            // the text ended inside the value
	Undecoded      // a \u escape was left in the string, less its last digit
	Overrun        // text after the value was skipped
)

// A Node is one reading of a piece of text. It is not changed once Read has returned it.
type Node struct {
	Kind  Kind
	Flaw  Flaw
	Key   string // if the node is an item of an Object, which keeps duplicate keys
	Text  string
	Items []Node
	bits  uint64
}

// Bool returns the value of a Bool.
func (n *Node) Bool() bool { return n.bits != 0 }

// Int returns the value of an Int. That of a Uint wraps round.
func (n *Node) Int() int64 { return int64(n.bits) }

// Float returns the value of any number.
func (n *Node) Float() float64 {
	switch n.Kind {
	case Int:
		return float64(n.Int())
	case Uint:
		return float64(n.bits)
	}
	return math.Float64frombits(n.bits)
}

// IsNumber reports whether n is an Int, a Uint or a Float.
func (n *Node) IsNumber() bool { return n.Kind == Int || n.Kind == Uint || n.Kind == Float }

// IsWrapper reports whether n is a Choice, a Fence or a Repaired, and so no value of its own.
func (n *Node) IsWrapper() bool { return n.Kind >= Choice }

// String returns the text that BAML makes of n where it wants a string: {a: 1, b: [true, x]}.
func (n *Node) String() string {
	if n.Kind == String {
		return n.Text
	}
	return n.Prefix(math.MaxInt)
}

// Prefix returns String, or if that is longer than size bytes, a start of it that is too.
func (n *Node) Prefix(size int) string { return string(n.display(nil, size)) }

func (n *Node) display(b []byte, size int) []byte {
	switch n.Kind {
	case Null:
		return append(b, "null"...)
	case Bool:
		return strconv.AppendBool(b, n.Bool())
	case Int:
		return strconv.AppendInt(b, n.Int(), 10)
	case Uint:
		return strconv.AppendUint(b, n.bits, 10)
	case Float:
		return append(b, value.Float(n.Float()).String()...)
	case String:
		return append(b, n.Text...)
	case List:
		return append(n.displayItems(append(b, '['), ", ", size), ']')
	case Object:
		return append(n.displayItems(append(b, '{'), ", ", size), '}')
	case Choice:
		b = append(append(append(b, "AnyOf["...), n.Text...), ',')
		return append(n.displayItems(b, ",", size), ",]"...)
	case Fence:
		b = append(append(b, n.Text...), '\n')
	}
	return n.Items[0].display(b, size)
}

func (n *Node) displayItems(b []byte, separator string, size int) []byte {
	for i := 0; i < len(n.Items) && len(b) <= size; i++ {
		if i > 0 {
			b = append(b, separator...)
		}
		if n.Kind == Object {
			b = append(append(b, n.Items[i].Key...), ": "...)
		}
		b = n.Items[i].display(b, size)
	}
	return b
}

// ParseNumber reads all of s as Rust would: an Int, else a Uint, else a Float, which may be infinite or NaN.
func ParseNumber(s string) (Node, bool) {
	unsigned := s
	if s != "" && (s[0] == '+' || s[0] == '-') {
		unsigned = s[1:]
	}
	integer := unsigned != ""
	for i := range len(unsigned) {
		switch c := unsigned[i]; {
		case isDigit(c):
		case c == '.' || i > 0 && (c == 'e' || c == 'E' || c == '+' || c == '-'):
			integer = false
		case strings.EqualFold(unsigned, "nan"):
			return floatNode(math.NaN()), true
		case strings.EqualFold(unsigned, "inf"), strings.EqualFold(unsigned, "infinity"):
			f, _ := strconv.ParseFloat(s, 64)
			return floatNode(f), true
		default:
			return Node{}, false
		}
	}
	if integer {
		if i, err := strconv.ParseInt(s, 10, 64); err == nil {
			return Node{Kind: Int, bits: uint64(i)}, true
		}
		if u, err := strconv.ParseUint(strings.TrimPrefix(s, "+"), 10, 64); err == nil {
			return Node{Kind: Uint, bits: u}, true
		}
	}
	f, err := strconv.ParseFloat(s, 64)
	return floatNode(f), err == nil || math.IsInf(f, 0)
}

func floatNode(f float64) Node { return Node{Kind: Float, bits: math.Float64bits(f)} }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// scalar reads true, false, null or a finite number.
func scalar(s string) (Node, bool) {
	switch s {
	case "true":
		return Node{Kind: Bool, bits: 1}, true
	case "false":
		return Node{Kind: Bool}, true
	case "null":
		return Node{}, true
	}
	n, ok := ParseNumber(s)
	return n, ok && !math.IsInf(n.Float(), 0) && !math.IsNaN(n.Float())
}
