package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// addCompletions tells cobra's scripts the values that it cannot know.
func addCompletions(root *cobra.Command) {
	flags := map[string]cobra.CompletionFunc{
		"pass":       completePass,
		"on-failure": cobra.FixedCompletions([]string{string(config.Error), string(config.Skip)}, cobra.ShellCompDirectiveNoFileComp),
	}
	for _, command := range root.Commands() {
		if command.Name() == "passes" {
			command.ValidArgsFunction = completePassName
		}
		for name, complete := range flags {
			// It fails only for a command that lacks the flag.
			_ = command.RegisterFlagCompletionFunc(name, complete)
		}
	}
}

func completePassName(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.HasPrefix(typed, ".") || strings.Contains(typed, "/") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var names []string
	for _, pass := range app.Builtins() {
		if summary, _, _ := strings.Cut(pass.Info.Doc, "\n"); strings.HasPrefix(pass.Info.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(pass.Info.Name, summary))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completePass completes SOURCE[,key=value]...
func completePass(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	source, _, hasOptions := strings.Cut(typed, ",")
	if !hasOptions {
		names, directive := completePassName(command, args, typed)
		return names, directive | cobra.ShellCompDirectiveNoSpace
	}
	options := []string{"at=early", "at=late", "at=before:", "at=after:"}
	if pass, err := app.Builtin(source); err == nil {
		for _, option := range pass.Info.Options {
			for _, value := range valuesOf(option) {
				options = append(options, cobra.CompletionWithDesc(option.Name+"="+value, option.Doc))
			}
		}
	}
	before := typed[:strings.LastIndex(typed, ",")+1]
	var matches []string
	for _, option := range options {
		if strings.HasPrefix(before+option, typed) {
			matches = append(matches, before+option)
		}
	}
	return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func valuesOf(option *wire.OptionInfo) []string {
	switch option.Type {
	case wire.OptionInfo_CHOICE:
		return option.Choices
	case wire.OptionInfo_BOOL:
		return []string{"true", "false"}
	default:
		return []string{""}
	}
}
