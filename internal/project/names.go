package project

import (
	"iter"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
)

// maxNames bounds the depth of the search for cycles, and so its stack.
const maxNames = 200_000

// A scope is the names of the project, or those that one type_builder adds to them.
type scope struct {
	*checker
	parent  *scope
	names   map[string]declaration
	schema  *Schema
	aliases map[string]*aliasState
	nodes   map[string]*classNode // by class; see classNode for the extensions of dynamic ones
}

type declaration struct {
	keyword syntax.Keyword
	span    diag.Span
	plain   uint64 // of a class or an enum with constraints; see Type.plain
}

// skippedFunction marks the name of a function in the expression language.
const skippedFunction syntax.Keyword = "expression function"

func (c *checker) newScope(parent *scope) *scope {
	s := &scope{
		checker: c, parent: parent, names: map[string]declaration{}, aliases: map[string]*aliasState{}, nodes: map[string]*classNode{},
		schema: &Schema{classes: map[string]*Class{}, enums: map[string]*Enum{}, aliases: map[string]*Alias{}},
	}
	if parent != nil {
		s.schema.parent = parent.schema
	}
	return s
}

func (s *scope) lookup(name string) (declaration, bool) {
	if d, ok := s.names[name]; ok || s.parent == nil {
		return d, ok
	}
	return s.parent.lookup(name)
}

// declaredAs yields the names that were declared with one of the keywords.
func (s *scope) declaredAs(keywords ...syntax.Keyword) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := s; at != nil; at = at.parent {
			for name, d := range at.names {
				if slices.Contains(keywords, d.keyword) && !yield(name) {
					return
				}
			}
		}
	}
}

// declare reports whether the name was free.
func (s *scope) declare(keyword syntax.Keyword, name syntax.Name) bool {
	s.checkTopName(keyword, name)
	if len(s.names) >= maxNames {
		s.errorf(diag.Span{}, "the project has more than the limit of %d declarations, not counting tests", maxNames)
		return false
	}
	if first, taken := s.lookup(name.Text); taken {
		s.errorf(name.Span, "the name %s is already used by the %s at %s", name.Text, first.keyword, first.span)
		return false
	}
	s.names[name.Text] = declaration{keyword: keyword, span: name.Span}
	return true
}

func (c *checker) checkTopName(keyword syntax.Keyword, name syntax.Name) {
	switch name.Text {
	case "String", "Int", "BigInt", "Float", "Boolean", "Bytes", "Json":
		c.errorf(name.Span, "the name %s is reserved", name.Text)
	default:
		c.checkName(string(keyword), name, keyword != syntax.Test && keyword != syntax.Generator)
	}
}

func (c *checker) checkName(what string, name syntax.Name, capital bool) {
	switch text := name.Text; {
	case text == "env" || text == "BamlClient":
		c.errorf(name.Span, "the name %s is reserved", text)
	case strings.Contains(text, "-") && !strings.Contains(text, "::"):
		c.errorf(name.Span, `the name of %s %s cannot hold a "-"; use "_"`, what, text)
	case capital && (text[0] < 'A' || text[0] > 'Z'):
		c.errorf(name.Span, "the name of %s %s must start with a capital letter", what, text)
	}
}

// The words that generated code cannot use, each between blanks.
const (
	reservedFields = " Self and and_eq any assert asserts async audio await bigint bool box break byte catch chan char char16_t" +
		" char32_t char8_t class compl const consteval constexpr constructor continue crossinline debugger declare defer delegate do dyn" +
		" dynamic elif else emit enum export extends extern false finally fixed float for foreach func function get global go goto image" +
		" implements import in inline instanceof int internal into join keyof lambda lazy let lock long macro module move mut namespace" +
		" native new nil noexcept nonlocal not not_eq null nullptr or or_eq package params pdf private protected protocol provides pub" +
		" public readonly ref reflexpr register reinterpret_cast requires return sbyte sealed select self set short sizeof some stackalloc" +
		" static static_assert static_cast std strictfp string struct subscript super switch template this thread_local throw throws trait" +
		" transient transitive true try typealias typedef typeof u16 u32 u64 uint ulong union unsafe unsigned unsized use using var video" +
		" virtual void volatile wchar_t while with xor xor_eq yield "
	pythonKeywords = " False None True and as assert async await break class continue def del elif else except finally for from" +
		" global if import in is lambda nonlocal not or pass raise return try while with yield "
	pythonTypes = " bool dict float int list set str tuple "
)

func listed(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// checkPythonName refuses one of the words if the project has a Python generator.
func (c *checker) checkPythonName(words string, name syntax.Name) {
	if c.python && listed(words, name.Text) {
		c.errorf(name.Span, "%q is reserved in Python, for which the project has a generator", name.Text)
	}
}
