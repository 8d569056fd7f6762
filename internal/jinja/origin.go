package jinja

// An Origin knows what a value was declared to be, and so which attributes are mistakes.
type Origin interface {
	// Read is told each time the value's attribute or key is read, and whether it exists. An error fails the
	// expression, unless the read is the subject of "is defined", "is undefined" or the default filter.
	Read(name string, found bool) error
}

// From gives an origin to v, which must be newly made, and returns v.
func (v Value) From(origin Origin) Value {
	switch ref := v.ref.(type) {
	case *list:
		ref.origin = origin
	case *Map:
		ref.origin = origin
	case nil:
		v.ref = origin
	}
	return v
}

// Origin returns what [Value.From] gave v, or nil.
func (v Value) Origin() Origin {
	switch ref := v.ref.(type) {
	case *list:
		return ref.origin
	case *Map:
		return ref.origin
	case Origin:
		return ref
	}
	return nil
}
