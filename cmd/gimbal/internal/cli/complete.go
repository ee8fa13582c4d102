package cli

import (
	"cmp"
	"os"
	"path/filepath"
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
	before := typed[:strings.LastIndex(typed, ",")+1]
	name, value, hasValue := strings.Cut(typed[len(before):], "=")
	options := []string{"at=early", "at=late", "at=before:", "at=after:"}
	offer := func(option *wire.OptionInfo, values []string) {
		for _, value := range values {
			options = append(options, cobra.CompletionWithDesc(option.Name+"="+value, option.Doc))
		}
	}
	info := &wire.PassInfo{} // a server is not started for this
	if pass, err := app.Builtin(source); err == nil {
		info = pass.Info
	}
	for _, option := range info.Options {
		if option.Type == wire.OptionInfo_INPUT && hasValue && option.Name == name {
			offer(option, pathsAfter("", value))
		} else {
			offer(option, valuesOf(option))
		}
	}
	for _, option := range filterOptions(info) {
		if earlier := strings.LastIndex(value, "+") + 1; hasValue && option.Name == name {
			offer(option, pathsAfter(value[:earlier], value[earlier:]))
		} else {
			offer(option, valuesOf(option))
		}
	}
	var matches []string
	for _, option := range options {
		if strings.HasPrefix(before+option, typed) {
			matches = append(matches, before+option)
		}
	}
	return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// pathsAfter lists the directory of a half-typed path, with a prefix before each entry.
// The shell cannot, since the path is only part of a word.
func pathsAfter(prefix, typed string) (paths []string) {
	dir, start := filepath.Split(typed)
	entries, _ := os.ReadDir(cmp.Or(dir, "."))
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if start != "" || !strings.HasPrefix(name, ".") {
			paths = append(paths, prefix+dir+name)
		}
	}
	return paths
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
