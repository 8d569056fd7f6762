package reply

import (
	"slices"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A classFit is an instance being made. The fits of its fields are on the fitter's stack, from first on.
// A field that has had no key has the zero fit there, and a @skip field always does.
type classFit struct {
	fit
	p     *fitter
	class *project.Class
	first int
}

func (p *fitter) openClass(class *project.Class) classFit {
	c := classFit{fit: fit{value: value.Null{}}, p: p, class: class, first: len(p.fits)}
	p.fits = append(p.fits, make([]fit, len(class.Fields))...)
	return c
}

func (c *classFit) close() { c.p.fits = c.p.fits[:c.first] }

// field returns the slot of a field. The stack may move during any fit, so the pointer is not to be kept.
func (c *classFit) field(i int) *fit { return &c.p.fits[c.first+i] }

// done makes the instance, once every field has its fit.
func (c *classFit) done() fit {
	fields := value.NewMap(len(c.class.Fields))
	c.marks |= allDefault
	for i, field := range c.class.Fields {
		if field.Skip {
			continue
		}
		f := c.field(i)
		fields.Set(field.Name, f.value)
		c.adopt(f, step{kind: fieldStep, name: field.Name})
		if !f.has(absent | defaulted) {
			c.marks &^= allDefault
		}
		if _, isString := f.bare().(value.String); isString && f.has(implied) {
			c.marks |= impliedString
		}
	}
	c.value = &value.Class{Name: c.class.Name, Fields: fields}
	return c.fit
}

func (c *classFit) noteDuplicate(i int) {
	c.note(remark{fact: firstDuplicate, step: step{kind: fieldStep, name: c.class.Fields[i].Name}})
}

func (p *fitter) exactClass(t *project.Type, n *jsonish.Node) fit {
	if n.Kind != jsonish.Object {
		return fit{}
	}
	c := p.openClass(p.schema.Class(t.Name))
	defer c.close()
	for k := range n.Items {
		item := &n.Items[k]
		i := slices.IndexFunc(c.class.Fields, func(f *project.Field) bool { return f.Label == item.Key && !f.Skip })
		if i < 0 {
			return fit{}
		}
		if !c.field(i).failed() {
			c.noteDuplicate(i)
			continue
		}
		f := p.exact(c.class.Fields[i].Type, item, noMember)
		if f.failed() {
			return fit{}
		}
		*c.field(i) = f
	}
	for i, field := range c.class.Fields {
		if c.field(i).failed() && !field.Skip {
			if !isOptional(field.Type) {
				return fit{}
			}
			*c.field(i) = marked(value.Null{}, absent)
		}
	}
	return c.done()
}

func (p *fitter) looseClass(t *project.Type, n *jsonish.Node, at site) fit {
	own, complete := p.classFromFields(t, n)
	if n.Kind != jsonish.List {
		return own
	}
	item := p.bestItem(t, n, at)
	switch {
	case item.failed() && own.failed() && item.score > own.score, !item.failed() && !complete:
		return item
	case item.failed():
		return own
	}
	c := p.contest(at.inUnion)
	c.enter(own)
	c.enter(item)
	return c.winner(t, n)
}

// onlyField returns the index of the class's field if it has just one, else -1.
func onlyField(class *project.Class) int {
	only := -1
	for i, field := range class.Fields {
		if !field.Skip {
			if only >= 0 {
				return -1
			}
			only = i
		}
	}
	return only
}

// impliesField reports whether all of n is tried as the only field of the class t.
func (p *fitter) impliesField(t *project.Type, n *jsonish.Node) bool {
	class := p.schema.Class(t.Name)
	if only := onlyField(class); only < 0 || n.Kind != jsonish.Object {
		return only >= 0
	}
	return len(n.Items) > 0 && !slices.ContainsFunc(n.Items, func(item jsonish.Node) bool { return p.fieldFor(class, item.Key) >= 0 })
}

// fieldFor returns the index of the first field that key might mean, or -1.
func (p *fitter) fieldFor(class *project.Class, key string) int {
	p.spend(1 + len(class.Fields)/labelsPerStep)
	return slices.IndexFunc(class.Fields, func(f *project.Field) bool { return !f.Skip && p.matcher.sameName(key, f.Label) })
}

// classFromFields makes an instance of n itself. If it fails though complete, a constraint of the class did.
func (p *fitter) classFromFields(t *project.Type, n *jsonish.Node) (f fit, complete bool) {
	c := p.openClass(p.schema.Class(t.Name))
	defer c.close()
	isImplied := false
	if p.impliesField(t, n) {
		only := onlyField(c.class)
		f := p.fit(c.class.Fields[only].Type, n, site{})
		f.mark(implied)
		if !f.failed() && n.Kind == jsonish.String {
			c.mark(fromProse)
		}
		// An object that is no good as the field is one with extra keys.
		if isImplied = !f.failed() || n.Kind != jsonish.Object; isImplied && !c.set(only, f) {
			if f.score > 0 {
				return f.under(step{kind: fieldStep, name: c.class.Fields[only].Name}, 0), false
			}
			return mismatchFrom(t, n, &f), false
		}
	}
	var extra *jsonish.Node
	found := 0
	for k := 0; n.Kind == jsonish.Object && !isImplied && k < len(n.Items); k++ {
		item := &n.Items[k]
		switch i := p.fieldFor(c.class, item.Key); {
		case i < 0:
			c.mark(extraKey)
			extra = item
		case !c.field(i).failed():
			c.noteDuplicate(i)
		default:
			if f := p.fit(c.class.Fields[i].Type, item, site{}); !c.set(i, f) {
				return f.under(step{kind: fieldStep, name: c.class.Fields[i].Name}, found), false
			}
			found += 2
		}
	}
	filled, missing := c.fillDefaults()
	switch {
	case missing != nil && n.Kind != jsonish.Object:
		return mismatch(t, n), false
	case missing != nil:
		return fit{score: found + 1, remarks: &remark{fact: missingField, node: n, field: missing}}, false
	case filled && extra != nil:
		c.note(remark{fact: unknownKey, node: extra}) // it may be the field that had no key, misspelt
	case filled && n.Kind != jsonish.Object && n.Kind != jsonish.Null:
		c.note(remark{fact: noObject, node: n, want: t})
	}
	f = c.done()
	p.constrain(&f, p.looseConstraints(t))
	return f, true
}

// set gives a field its fit or, if that failed, its default. It reports whether the field now has a value.
func (c *classFit) set(i int, f fit) bool {
	if f.failed() {
		t := c.class.Fields[i].Type
		v := c.p.defaultOf(t, f.has(falseAssert))
		if v == nil && isOptional(t) {
			v = value.Null{}
		}
		if v == nil {
			return false
		}
		cause := f.remarks
		f = marked(v, unreadable)
		if cause.fact != wrongValue || cause.node.Kind != jsonish.Null {
			f.note(remark{fact: replacedValue, value: v, inner: cause})
		}
	}
	*c.field(i) = f
	return true
}

// fillDefaults gives a value to each field that had no key, and stops at one that has no default.
func (c *classFit) fillDefaults() (filled bool, missing *project.Field) {
	for i, field := range c.class.Fields {
		if field.Skip || !c.field(i).failed() {
			continue
		}
		filled = true
		f := marked(value.Null{}, absent)
		if !isOptional(field.Type) {
			if f = marked(c.p.defaultOf(field.Type, false), defaulted); f.failed() {
				return filled, field
			}
			f.note(remark{fact: filledIn, value: f.value})
		}
		*c.field(i) = f
	}
	return filled, nil
}

// defaultOf returns the empty value of t, or nil. With constraints, all must hold on it, checks too,
// and it does not stand in for a value that failed an assert.
func (p *fitter) defaultOf(t *project.Type, failedAssert bool) (v value.Value) {
	switch t.Kind {
	case project.NullKind:
		return value.Null{}
	case project.ListKind:
		v = value.List{}
	case project.MapKind:
		v = &value.Map{}
	case project.UnionKind:
		for i := 0; v == nil && i < len(t.Members); i++ {
			v = p.defaultOf(t.Members[i], failedAssert)
		}
	}
	if v != nil && len(t.Constraints) > 0 && (failedAssert || !allHold(t.Constraints, v)) {
		return nil
	}
	return v
}
