package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// respell rewrites the forms that users of baml-cli and its manual type, and that the parser would misread:
// "help COMMAND", "-i=PATTERN", and "--switch false", whose second word would become a glob that selects nothing.
func respell(args []string, model *kong.Application) []string {
	if len(args) == 0 {
		return []string{"--help"}
	}
	if args[0] == "help" {
		return slices.Concat(args[1:], []string{"--help"})
	}
	flags := map[string]*kong.Flag{}
	for _, command := range model.Children {
		if command.Name != args[0] {
			continue
		}
		for _, flag := range command.Flags {
			flags["--"+flag.Name], flags["-"+string(flag.Short)] = flag, flag
		}
	}
	var words []string
	for i := 0; i < len(args); i++ {
		name, given, joined := strings.Cut(args[i], "=")
		switch flag := flags[name]; {
		case flag != nil && joined:
			words = append(words, "--"+flag.Name+"="+given)
		case flag != nil && flag.IsBool() && i+1 < len(args) && (args[i+1] == "true" || args[i+1] == "false"):
			i++
			words = append(words, "--"+flag.Name+"="+args[i])
		default:
			words = append(words, args[i])
		}
	}
	return words
}
