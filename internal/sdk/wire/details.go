package wire

import (
	"cmp"
	"fmt"
)

// RuleID is PASS, or PASS/RULE.
func (d *Details) RuleID(pass string) string {
	if d.GetRule() == "" {
		return pass
	}
	return pass + "/" + d.Rule
}

// Tags is what follows a finding's message where it is printed.
func (d *Details) Tags(pass string) string {
	if d.GetCwe() == 0 {
		return " [" + d.RuleID(pass) + "]"
	}
	return fmt.Sprintf(" [CWE-%d] [%s]", d.Cwe, d.RuleID(pass))
}

// Notes returns the path, with its steps numbered, and then the related places.
func (d *Details) Notes() (notes []*Note) {
	for i, step := range d.GetPath() {
		notes = append(notes, &Note{At: step.At, Message: fmt.Sprintf("(%d) %s", i+1, step.Message)})
	}
	return append(notes, d.GetRelated()...)
}

// Title is the note that a fix is printed as.
func (f *Fix) Title() string { return "fix: " + cmp.Or(f.Message, "change the code as shown") }
