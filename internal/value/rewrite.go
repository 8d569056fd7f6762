package value

// Rewrite returns a copy of v in which change has replaced each value, the innermost first.
func Rewrite(v Value, change func(Value) Value) Value {
	entries := func(m *Map) *Map {
		copied := NewMap(m.Len())
		for key, item := range m.All() {
			copied.Set(key, Rewrite(item, change))
		}
		return copied
	}
	switch v := v.(type) {
	case List:
		copied := make(List, len(v))
		for i, item := range v {
			copied[i] = Rewrite(item, change)
		}
		return change(copied)
	case *Map:
		return change(entries(v))
	case *Class:
		return change(&Class{v.Name, entries(v.Fields)})
	case *Checked:
		return change(&Checked{Rewrite(v.Value, change), v.Checks})
	}
	return change(v)
}
