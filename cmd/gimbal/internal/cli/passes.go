package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func passesCommand() *cobra.Command {
	settings := config.Default()
	command := &cobra.Command{
		Use:   "passes [NAME | ./SERVER | grpc://HOST:PORT]",
		Short: "List the built-in passes and their options, or describe one in full",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			if len(args) == 0 {
				for _, pass := range app.Builtins() {
					summary, _, _ := strings.Cut(pass.Info.Doc, "\n")
					_, _ = fmt.Fprintf(table, "%s\t%s\n", pass.Info.Name, summary)
					printOptions(table, pass.Info)
				}
				return table.Flush()
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			infos, err := app.Describe(command.Context(), app.Options{Settings: settings, Self: self}, args[0])
			if err != nil {
				return err
			}
			for i, info := range infos {
				_, _ = fmt.Fprint(table, strings.Repeat("\n", min(i, 1)))
				printPass(table, info)
			}
			return table.Flush()
		},
	}
	command.Flags().AddGoFlagSet(settings.Security.Flags())
	return command
}

func printPass(w io.Writer, info *wire.PassInfo) {
	does := "only reads"
	if info.Rewrites {
		does = "rewrites"
	}
	_, _ = fmt.Fprintf(w, "%s: %s\n\nIt %s. Its options:\n", info.Name, strings.TrimSpace(info.Doc), does)
	printOptions(w, info)
	_, _ = fmt.Fprintf(w, "  at=POSITION\tearly, late, before:NAME[#n] or after:NAME[#n] (default %s)\n", cmp.Or(info.At, "early"))
	for _, option := range filterOptions(info) {
		_, _ = fmt.Fprintf(w, "  %s=GLOB+GLOB\t%s\n", option.Name, option.Doc)
	}
	if len(info.Rules) > 0 {
		_, _ = fmt.Fprintln(w, "\nIts rules:")
	}
	for _, rule := range info.Rules {
		summary, _, _ := strings.Cut(strings.TrimSpace(rule.Doc), "\n")
		_, _ = fmt.Fprintf(w, "  %s/%s\t%s\n", info.Name, rule.Id, summary)
	}
}

// filterOptions returns in= and not-in=, unless the pass has its own.
func filterOptions(info *wire.PassInfo) []*wire.OptionInfo {
	return slices.DeleteFunc([]*wire.OptionInfo{
		{Name: filter.In, Doc: "run only on these files and directories, as in src/**/*.c"},
		{Name: filter.NotIn, Doc: "leave out these files and directories"},
	}, func(option *wire.OptionInfo) bool { return host.Declares(info, option.Name) })
}

// maxFormWidth keeps one long list of choices from widening the whole table.
const maxFormWidth = 32

func printOptions(w io.Writer, info *wire.PassInfo) {
	for _, option := range info.Options {
		form := map[wire.OptionInfo_Type]string{
			wire.OptionInfo_INT:    "N",
			wire.OptionInfo_BOOL:   "true|false",
			wire.OptionInfo_INPUT:  "FILE",
			wire.OptionInfo_OUTPUT: "FILE",
			wire.OptionInfo_LIST:   "A+B",
			wire.OptionInfo_CHOICE: strings.Join(option.Choices, "|"),
		}[option.Type]
		note := ""
		if len(form) > maxFormWidth {
			form, note = "CHOICE", ": "+strings.Join(option.Choices, ", ")
		}
		if option.Required {
			note += " (required)"
		} else if option.DefaultValue != "" {
			note += " (default " + option.DefaultValue + ")"
		}
		_, _ = fmt.Fprintf(w, "  %s=%s\t%s%s\n", option.Name, cmp.Or(form, "TEXT"), option.Doc, note)
	}
}
