package result

import (
	"fmt"

	"github.com/bamltest/bamltest/internal/diag"
)

// A Place is a position in a .baml or data file.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// PlaceOf returns where span starts.
func PlaceOf(span diag.Span) Place { return Place{span.File.Path, span.Line(), span.Column()} }

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }
