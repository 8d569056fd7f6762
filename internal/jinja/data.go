package jinja

import "github.com/bamltest/bamltest/internal/value"

// Plain converts data as constraints see it: an enum is its name, a class is a map, and a value with checks is
// {value, checks}. A [value.Cell] acts as its guess, but as its text wherever a string is wanted.
func Plain(v value.Value) Value {
	switch v := v.(type) {
	case value.Bool:
		return Bool(bool(v))
	case value.Int:
		return Int(int64(v))
	case value.Float:
		return Float(float64(v))
	case value.String:
		return String(string(v))
	case value.Enum:
		return String(v.Name)
	case value.List:
		items := make([]Value, len(v))
		for i, item := range v {
			items[i] = Plain(item)
		}
		return List(items)
	case *value.Map:
		m := NewMap(v.Len())
		for key, item := range v.All() {
			m.Set(key, Plain(item))
		}
		return m.Value()
	case *value.Class:
		return Plain(v.Fields)
	case *value.Checked:
		return NewMap(2).Set("value", Plain(v.Value)).Set("checks", Plain(v.ChecksByName())).Value()
	case value.Cell:
		guess := Plain(v.Guess)
		if guess.kind != StringKind {
			guess.cell, guess.str = true, v.Text
		}
		return guess
	case *value.Media:
		m := NewMap(2)
		for _, field := range [][2]string{{"file", v.File}, {"url", v.URL}, {"base64", v.Base64}, {"media_type", v.MediaType}} {
			if field[1] != "" {
				m.Set(field[0], String(field[1]))
			}
		}
		return m.Value()
	}
	return None()
}

// Data converts v to a BAML value. What has no counterpart there becomes its text, and undefined becomes null.
// Each part for which known, if not nil, returns a value is replaced by that. It returns nil past the limits of size or depth.
func (v Value) Data(known func(Value) value.Value) value.Value {
	var p printer
	if p.nested(v, false); p.overflow {
		return nil
	}
	return v.data(known)
}

func (v Value) data(known func(Value) value.Value) value.Value {
	if known != nil {
		if data := known(v); data != nil {
			return data
		}
	}
	if v.cell {
		v.cell = false
		return value.Cell{Text: v.str, Guess: v.data(nil)}
	}
	switch {
	case v.absent():
		return value.Null{}
	case v.kind == BoolKind:
		return value.Bool(v.Truth())
	case v.kind == IntKind && v.wide() == nil:
		return value.Int(v.number)
	case v.numeric():
		return value.Float(v.float())
	case v.kind == ListKind:
		items := make(value.List, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = item.data(known)
		}
		return items
	case v.kind == MapKind:
		m := value.NewMap(v.Map().Len())
		for key, item := range v.Map().All() {
			m.Set(key, item.data(known))
		}
		return m
	}
	return value.String(v.String())
}
