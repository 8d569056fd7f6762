package project

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
)

// maxSuggestions is how many messages get a nearest name. Each is a search of all names.
const maxSuggestions = 100

// A checker builds the model from the trees of all files, and notes what is wrong on the way.
type checker struct {
	project     *Project
	problems    diag.List
	suggestions int
	python      bool // there is a Python generator, which reserves more names

	global     *scope
	expansion  int // the nodes of all types so far, with aliases expanded
	expanding  int // the types that are being expanded, one inside the other
	retries    map[string]*RetryPolicy
	shorthands map[string]*Client
	checked    map[string]bool // the classes and aliases that hold a @check; nil until a parameter asks
	extensible map[string]bool // the classes that are dynamic or lead to one; nil until a type_builder asks
}

func check(p *Project, all *syntax.File) diag.List {
	c := &checker{project: p, retries: map[string]*RetryPolicy{}, shorthands: map[string]*Client{}}
	c.global = c.newScope(nil)
	p.Schema = c.global.schema

	blocks := map[syntax.Keyword][]*syntax.Block{}
	for _, b := range all.Blocks {
		if b.Keyword != syntax.Test && b.Keyword != syntax.Generator {
			c.global.declare(b.Keyword, b.Name)
		}
		blocks[b.Keyword] = append(blocks[b.Keyword], b)
	}
	for _, t := range all.Templates {
		c.global.declare(syntax.TemplateString, t.Name)
	}
	for _, name := range all.Skipped {
		if c.isFunction(name.Text) {
			c.errorf(name.Span, "there is already a function %s, at %s", name.Text, c.global.names[name.Text].span)
		} else if _, taken := c.global.names[name.Text]; !taken {
			c.global.names[name.Text] = declaration{keyword: skippedFunction, span: name.Span}
		}
	}

	c.generators(blocks[syntax.Generator])
	_ = c.global.defineTypes(all.Types) // only a type_builder can be unusable
	for _, b := range blocks[syntax.RetryPolicy] {
		c.retries[b.Name.Text] = c.retryPolicy(b)
	}
	c.clients(blocks[syntax.Client])
	for _, t := range all.Templates {
		p.Templates[t.Name.Text] = c.templateString(t)
	}
	for _, b := range blocks[syntax.Function] {
		p.Functions[b.Name.Text] = c.function(b)
	}
	c.tests(blocks[syntax.Test])
	return c.problems
}

func (c *checker) errorf(at diag.Span, format string, args ...any) {
	c.problems = append(c.problems, diag.Errorf(at, format, args...))
}

func (c *checker) warnf(at diag.Span, format string, args ...any) {
	c.problems = append(c.problems, diag.Warnf(at, format, args...))
}

// report notes an error of the Jinja parser, if there is one.
func (c *checker) report(err error) {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		c.problems = append(c.problems, d)
	} else if err != nil {
		c.errorf(diag.Span{}, "%v", err)
	}
}

func (c *checker) suggest(name string, candidates iter.Seq[string]) string {
	if c.suggestions++; c.suggestions > maxSuggestions {
		return ""
	}
	return diag.Suggest(name, candidates)
}

// keysOf returns the entries of b, which may have only the known keys.
func (c *checker) keysOf(b *syntax.Block, known ...string) syntax.Entries {
	once := b.Keyword == syntax.Test || b.Keyword == syntax.Generator
	var seen uint
	for _, e := range b.Entries {
		i := slices.Index(known, e.Key)
		if i < 0 {
			c.unknownKey(e, "a "+string(b.Keyword), slices.Clone(known))
			continue
		}
		if once && seen&(1<<i) != 0 {
			c.errorf(e.KeySpan, "%s %s already has %s", b.Keyword, b.Name.Text, e.Key)
		}
		seen |= 1 << i
	}
	return b.Entries
}

func (c *checker) unknownKey(e syntax.Entry, owner string, known []string) {
	hint := c.suggest(e.Key, slices.Values(known))
	if hint == "" {
		hint = "; it takes " + strings.Join(known, ", ")
	}
	c.errorf(e.KeySpan, "%s has no key %q%s", owner, e.Key, hint)
}

// require returns the value of key in b, or notes that it is missing.
func (c *checker) require(b *syntax.Block, key string) *syntax.Value {
	v := b.Entries.Get(key)
	if v == nil {
		c.errorf(b.Name.Span, "%s %s has no %s", b.Keyword, b.Name.Text, key)
	}
	return v
}

var kindNames = [...]string{
	syntax.StringValue: "a string", syntax.NumberValue: "a number", syntax.BoolValue: "true or false",
	syntax.ListValue: "a list, [...]", syntax.MapValue: "a map, {...}",
}

// is reports whether v is there and of that kind. Another kind is an error.
func (c *checker) is(kind syntax.ValueKind, what string, v *syntax.Value) bool {
	if v != nil && v.Kind != kind {
		c.errorf(v.Span, "%s must be %s", what, kindNames[kind])
	}
	return v != nil && v.Kind == kind
}

// isSetting reports whether v is there and a string that can be a block's setting. BAML takes a word with a dot for a path.
func (c *checker) isSetting(what string, v *syntax.Value) bool {
	if v != nil && v.IsWord() && strings.Contains(v.Text, ".") && !strings.Contains(v.Text, " ") && !strings.HasPrefix(v.Text, "//") {
		c.errorf(v.Span, "%s holds a dot, so it needs quotes: %q", what, v.Text)
		return false
	}
	return c.is(syntax.StringValue, what, v)
}

// isText reports whether v is there and a string, perhaps one that is known only when a test runs.
func (c *checker) isText(what string, v *syntax.Value) bool {
	deferred := v != nil && (v.Kind == syntax.EnvValue || v.Kind == syntax.ExpressionValue || v.Kind == syntax.CallValue)
	return deferred || c.is(syntax.StringValue, what, v)
}

// isOneOf reports whether v is there and one of the choices.
func (c *checker) isOneOf(what string, v *syntax.Value, choices ...string) bool {
	if !c.is(syntax.StringValue, what, v) {
		return false
	}
	if slices.Contains(choices, v.Text) {
		return true
	}
	hint := c.suggest(v.Text, slices.Values(choices))
	if hint == "" {
		hint = "; use one of " + strings.Join(choices, ", ")
	}
	c.errorf(v.Span, "unknown %s %q%s", what, v.Text, hint)
	return false
}

// integer returns v, and whether it is there and a whole number.
func (c *checker) integer(what string, v *syntax.Value) (int, bool) {
	if !c.is(syntax.NumberValue, what, v) {
		return 0, false
	}
	n, err := strconv.Atoi(v.Text)
	if err != nil {
		c.errorf(v.Span, "%s must be a whole number", what)
	}
	return n, err == nil
}
