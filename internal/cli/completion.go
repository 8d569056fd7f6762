package cli

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCmd) Help() string {
	return `It completes commands, flags, their choices, and test names after -i and -x.

Examples:
  source <(bamltest completion bash)
  bamltest completion fish | source`
}

// choices are the words that may follow a flag, as a shell command's output or as they stand.
var choices = [][2]string{
	{"include", "$(bamltest test --list 2>/dev/null)"},
	{"exclude", "$(bamltest test --list 2>/dev/null)"},
	{"mode", "live record replay auto"},
	{"output-format", "pretty json github"},
	{"features", "beta display_all_warnings"},
	{"format", "prompt json curl"},
	{"ci", "github kubernetes"},
}

func (cmd *completionCmd) Run(a *app) error {
	script := bashCompletion(a.model.Children)
	switch cmd.Shell {
	case "zsh":
		script = "autoload -U +X compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n" + script
	case "fish":
		script = fishCompletion(a.model.Children)
	}
	_, err := a.stdout.WriteString(script)
	return err
}

func flagNames(flag *kong.Flag) []string {
	if flag.Tag.Negatable != "" {
		return []string{flag.Name, "no-" + flag.Name}
	}
	return []string{flag.Name}
}

// Bash splits words at colons, so the script reads the line itself and trims what bash will not replace.
const bashScript = `_bamltest() {
  local line=${COMP_LINE:0:$COMP_POINT} words=
  local word=${line##* } before=${line%% *}
  local previous=${before##* }
  case $previous in
    -i) previous=--include ;;
    -x) previous=--exclude ;;
  esac
  case $previous in
%s    *)
      if [[ $COMP_CWORD == 1 ]]; then
        words='%s --help --version'
      elif [[ $word == -* ]]; then
        case ${COMP_WORDS[1]} in
%s        esac
      fi ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
  if [[ -n $BASH_VERSION && $word == *:* ]]; then
    COMPREPLY=("${COMPREPLY[@]#"${word%%"${word##*:}"}"}")
  fi
}
complete -o default -F _bamltest bamltest
`

func bashCompletion(commands []*kong.Node) string {
	var values, flags strings.Builder
	for _, choice := range choices {
		fmt.Fprintf(&values, "    --%s) words=\"%s\" ;;\n", choice[0], choice[1])
	}
	names := make([]string, len(commands))
	for i, command := range commands {
		names[i] = command.Name
		long := []string{"--help"}
		for _, flag := range command.Flags {
			for _, name := range flagNames(flag) {
				long = append(long, "--"+name)
			}
		}
		fmt.Fprintf(&flags, "          %s) words='%s' ;;\n", command.Name, strings.Join(long, " "))
	}
	return fmt.Sprintf(bashScript, &values, strings.Join(names, " "), &flags)
}

func fishCompletion(commands []*kong.Node) string {
	quoted := func(s string) string { return "'" + strings.ReplaceAll(s, "'", `\'`) + "'" }
	var b strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&b, "complete -c bamltest -f -n __fish_use_subcommand -a %s -d %s\n", command.Name, quoted(command.Help))
		for _, flag := range command.Flags {
			fmt.Fprintf(&b, "complete -c bamltest -n '__fish_seen_subcommand_from %s' -l %s -d %s",
				command.Name, strings.Join(flagNames(flag), " -l "), quoted(flag.Help))
			if flag.Short != 0 {
				fmt.Fprintf(&b, " -s %c", flag.Short)
			}
			for _, choice := range choices {
				if choice[0] == flag.Name {
					fmt.Fprintf(&b, " -x -a %s", quoted(strings.TrimPrefix(choice[1], "$")))
				}
			}
			b.WriteString("\n")
		}
	}
	return b.String()
}
