package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bamltest/bamltest/internal/syntax"
)

// A classNode is a class in the graph of which classes hold which. As in BAML, a dynamic class block is a node of its own,
// and whatever holds the class holds that node too.
type classNode struct {
	class    *Class
	order    int      // of declaration, with a type_builder's after the project's
	holds    []string // the classes in its fields
	requires []string // those that no value of it can do without
}

func (s *scope) addNode(class *Class, d *syntax.TypeDecl) *classNode {
	node, key := &classNode{class: class, order: len(s.nodes)}, class.Name
	if s.parent != nil {
		node.order += len(s.parent.nodes)
	}
	if d.Extends {
		key = extensionPrefix + key
	}
	s.nodes[key] = node
	for _, m := range d.Members {
		node.holds = s.classesNamed(node.holds, m.Type)
	}
	for _, f := range class.Fields {
		node.requires = append(node.requires, requiredClasses(f.Type, class.Name)...)
	}
	return node
}

// classesNamed appends the classes that t names, itself or by an alias. BAML does not look into a recursive alias within an alias.
func (s *scope) classesNamed(found []string, t *syntax.Type) []string {
	if t == nil {
		return found
	}
	if t.Kind == syntax.NamedType {
		switch declared, _ := s.lookup(t.Text); declared.keyword {
		case syntax.Class:
			return append(found, t.Text)
		case syntax.Alias:
			s.limit(s.alias(t.Text).expanded()).walk(func(part *Type) {
				if part.Kind == ClassKind {
					found = append(found, part.Name)
				}
			})
		}
	}
	for _, item := range t.Items {
		found = s.classesNamed(found, item)
	}
	return found
}

// requiredClasses returns the classes of which a value of t, in a field of owner, needs one.
func requiredClasses(t *Type, owner string) (classes []string) {
	if t.Kind == ClassKind {
		return []string{t.Name}
	}
	if t.Kind != UnionKind {
		return nil
	}
	for _, member := range t.Members {
		required := requiredClasses(member, owner)
		if required == nil {
			return nil
		}
		classes = append(classes, required...)
	}
	if others := slices.DeleteFunc(classes, func(name string) bool { return name == owner }); len(others) > 0 {
		return others
	}
	return []string{owner}
}

// nodesOf returns the nodes of the classes that can be on a cycle which s adds.
func (s *scope) nodesOf(classes []string) (nodes []*classNode) {
	for _, name := range classes {
		if node := s.nodes[name]; node != nil {
			nodes = append(nodes, node)
		} else if s.parent != nil && s.leadsToDynamic(name) {
			nodes = append(nodes, s.parent.nodes[name])
		}
		if extension := s.nodes[extensionPrefix+name]; extension != nil {
			nodes = append(nodes, extension)
		}
	}
	return nodes
}

// leadsToDynamic reports whether a class of the project is dynamic or holds one that is. Only then can it lead to a type_builder.
func (c *checker) leadsToDynamic(class string) bool {
	if c.extensible == nil {
		var dynamic []string
		holders := map[string][]string{}
		for name, node := range c.global.nodes {
			if node.class.Dynamic {
				dynamic = append(dynamic, name)
			}
			for _, held := range node.holds {
				holders[held] = append(holders[held], name)
			}
		}
		c.extensible = reachable(dynamic, func(name string) []string { return holders[name] })
	}
	return c.extensible[class]
}

// findClassCycles sets Class.Cycle, and refuses classes that can have no finite value.
func (s *scope) findClassCycles(own []*classNode) {
	holds := func(n *classNode) []*classNode { return s.nodesOf(n.holds) }
	name := func(n *classNode) string { return n.class.Name }
	nodes := slices.SortedFunc(maps.Keys(reachable(own, holds)), func(a, b *classNode) int { return cmp.Compare(a.order, b.order) })
	for _, cycle := range cycles(nodes, func(n *classNode) []*classNode { return s.nodesOf(n.requires) }) {
		s.errorf(cycle[0].class.Span, "these classes require each other without end: %s; make one of the fields optional or a list", cycleText(cycle, name))
	}
	for _, cycle := range cycles(nodes, holds) {
		names := distinct(namesOf(cycle, name))
		for _, name := range names {
			class := s.schema.classes[name]
			if class == nil {
				class = new(*s.schema.Class(name))
				s.schema.classes[name] = class
			}
			if class.Cycle == nil {
				class.Cycle = names
			} else {
				class.Cycle = distinct(slices.Concat(class.Cycle, names))
			}
		}
	}
}

// distinct drops the later of equal names.
func distinct(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
