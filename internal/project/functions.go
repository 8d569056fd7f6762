package project

import (
	"strings"
	"unicode"

	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/syntax"
)

func (c *checker) function(b *syntax.Block) *Function {
	f := &Function{Name: b.Name.Text, Span: b.Name.Span}
	if b.Broken {
		return f
	}
	f.Params = c.params(b.Params)
	for _, param := range f.Params {
		c.checkPythonName(pythonKeywords+pythonTypes, syntax.Name{Text: param.Name, Span: param.Span})
	}
	if b.Result == nil {
		c.errorf(f.Span, `function %s has no result type; write "-> Type" after its parameters`, f.Name)
	} else {
		f.Result = c.global.use(b.Result)
	}
	c.keysOf(b, "client", "prompt")
	if v := c.require(b, "client"); c.isSetting("client", v) {
		f.Client = c.clientAt(v)
	}
	if v := c.require(b, "prompt"); v != nil && !v.IsRaw() {
		c.errorf(v.Span, `a prompt must be a raw string, #"..."#`)
	} else if v != nil {
		source := v.Snippet()
		source.Text = trimPrompt(source.Text)
		var err error
		f.Prompt, err = jinja.Parse(source)
		c.report(err)
	}
	return f
}

// trimPrompt takes the indent off a prompt a second time, as BAML does. This time a tab and a space count alike.
func trimPrompt(prompt string) string {
	lines := strings.Split(prompt, "\n")
	indent := len(prompt)
	for _, line := range lines {
		if line != "" {
			indent = min(indent, len(line)-len(strings.TrimLeft(line, " \t")))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(indent, len(line)):]
	}
	return strings.TrimLeftFunc(strings.Join(lines, "\n"), unicode.IsSpace)
}

func (c *checker) templateString(t *syntax.Template) *TemplateString {
	made := &TemplateString{Name: t.Name.Text, Params: c.params(t.Params), Span: t.Name.Span}
	if t.Body != nil {
		var err error
		made.Body, err = jinja.Parse(t.Body.Snippet())
		c.report(err)
	}
	return made
}

func (c *checker) params(written []syntax.Param) (params []*Param) {
	for _, p := range written {
		if p.Name.Text == "self" {
			c.errorf(p.Name.Span, "the name self is reserved")
			continue
		}
		param := &Param{Name: p.Name.Text, Type: c.global.use(p.Type), Span: p.Name.Span}
		if c.holdsCheck(param.Type) {
			c.errorf(p.Type.Span, "the type of parameter %s holds a @check; a parameter may have only @assert", param.Name)
		}
		params = append(params, param)
	}
	return params
}

// holdsCheck reports whether t has a @check at any depth. A class's own @@check does not count.
func (c *checker) holdsCheck(t *Type) bool {
	if c.checked == nil {
		c.checked = c.checkedTypes()
	}
	found := false
	t.walk(func(t *Type) { found = found || HasCheck(t.Constraints) || c.checked[t.Name] })
	return found
}

// checkedTypes returns the classes and recursive aliases that hold a @check at any depth.
func (c *checker) checkedTypes() map[string]bool {
	var direct []string
	users := map[string][]string{}
	note := func(owner string, t *Type) {
		t.walk(func(t *Type) {
			if HasCheck(t.Constraints) {
				direct = append(direct, owner)
			}
			if t.Kind == ClassKind || t.Kind == AliasKind {
				users[t.Name] = append(users[t.Name], owner)
			}
		})
	}
	for name, class := range c.global.schema.classes {
		for _, f := range class.Fields {
			note(name, f.Type)
		}
	}
	for name, alias := range c.global.schema.aliases {
		note(name, alias.Type)
	}
	return reachable(direct, func(name string) []string { return users[name] })
}
