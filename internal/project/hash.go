package project

import (
	"hash/maphash"
	"strconv"
)

// Types are compared by hash, since expanded aliases can make a tree far larger than its source.

var hashSeed = maphash.MakeSeed()

func mix(hash uint64, text string, other uint64) uint64 {
	return maphash.Comparable(hashSeed, [...]uint64{hash, maphash.String(hashSeed, text), other})
}

// Hash is the same for the loaded types that are written alike, constraints included. It differs from process to process.
func (t *Type) Hash() uint64 {
	if len(t.Constraints) == 0 && t.plain != 0 {
		return t.plain
	}
	return mixConstraints(t.shape, t.Constraints)
}

func mixConstraints(hash uint64, constraints []*Constraint) uint64 {
	for _, c := range constraints {
		hash = mix(c.mixHead(hash), c.Source, 0)
	}
	return hash
}

// headHash is a hash of t without its parts and constraints.
func (t *Type) headHash() uint64 {
	name := t.Name
	if t.Kind == LiteralKind {
		name = literalText(t.Literal)
	}
	return mix(0, name, uint64(t.Kind))
}

// mixHead adds to hash all of c but its expression.
func (c *Constraint) mixHead(hash uint64) uint64 {
	return mix(hash, c.Name+strconv.FormatBool(c.Assert), 0)
}

// measured fills in the shape, size and depth of a new type.
func measured(t *Type) *Type {
	t.shape, t.size, t.depth = t.headHash(), 1, 1
	for part := range t.Parts {
		t.shape, t.size, t.depth = mix(t.shape, "", part.Hash()), t.size+part.size+len(part.Constraints), max(t.depth, part.depth+1)
	}
	return t
}
