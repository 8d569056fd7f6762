package text

// A Colour is the parameter of an SGR escape sequence. The zero Colour changes nothing.
type Colour string

// The colours.
const (
	Bold    Colour = "1"
	Dim     Colour = "2"
	Red     Colour = "31"
	Green   Colour = "32"
	Yellow  Colour = "33"
	Magenta Colour = "35"
)

// Paint returns words, which must be safe for a terminal, in the colour if enabled is set.
func (c Colour) Paint(enabled bool, words string) string {
	if !enabled || c == "" || words == "" {
		return words
	}
	return "\x1b[" + string(c) + "m" + words + "\x1b[0m"
}
