package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

const module = "github.com/gimbal-gcc/gimbal"

// moved maps the old path of an internal package to its present one. Some public
// signatures mention such a package. No other module can import it, so moving
// it breaks nothing, but mentioning another type in its place does.
var moved = map[string]string{
	"internal/facts":   "internal/sdk/facts",
	"internal/host":    "internal/sdk/host",
	"internal/prune":   "internal/sdk/prune",
	"internal/replay":  "internal/sdk/replay",
	"internal/suggest": "internal/sdk/suggest",
	"internal/wire":    "internal/sdk/wire",
}

// publicPackages loads the packages that a checkout promises to keep.
func publicPackages(checkout string, positions *token.FileSet, buildFlags ...string) ([]*types.Package, error) {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: checkout, Fset: positions, BuildFlags: buildFlags}
	loaded, err := packages.Load(config, "./ir/...", "./pass/...", "./passes/...")
	if err != nil {
		return nil, err
	}
	var public []*types.Package
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		if !slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal") {
			public = append(public, pkg.Types)
		}
	}
	if len(public) == 0 {
		return nil, errors.New(checkout + " has no public package")
	}
	return public, nil
}

// exportData describes a checkout's public packages, as 'apidiff -m -w' would.
func exportData(checkout string) ([]byte, error) {
	positions := token.NewFileSet()
	public, err := publicPackages(checkout, positions, "-trimpath") // or it would name this machine's directories
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	err = gcexportdata.WriteBundle(&data, positions, public)
	return data.Bytes(), err
}

// readExportData is the inverse of exportData, but gives moved packages their present paths.
func readExportData(data []byte) ([]*types.Package, error) {
	imports := map[string]*types.Package{}
	public, err := gcexportdata.ReadBundle(bytes.NewReader(data), token.NewFileSet(), imports)
	for from, to := range moved {
		// A Package has no way to set its path, so replace the value that its types point to.
		if pkg := imports[path.Join(module, from)]; pkg != nil {
			*pkg = *types.NewPackage(path.Join(module, to), pkg.Name())
		}
	}
	return public, err
}

// goBreaks lists the changes since the export data that could stop a user's program from compiling.
func goBreaks(data []byte, checkout string) (found []string, err error) {
	released, err := readExportData(data)
	if err != nil {
		return nil, err
	}
	current, err := publicPackages(checkout, token.NewFileSet())
	if err != nil {
		return nil, err
	}
	report := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: released}, &apidiff.Module{Path: module, Packages: current})
	for _, change := range report.Changes {
		if !change.Compatible {
			found = append(found, change.Message)
		}
	}
	now := instancesByName(current)
	for name, was := range instancesByName(released) {
		if is, kept := now[name]; kept && !slices.Equal(was, is) {
			found = append(found, fmt.Sprintf("%s: changed from using %v to using %v", name, was, is))
		}
	}
	slices.Sort(found)
	return found, nil
}

// instancesByName lists the generic types that each exported declaration, field
// and method uses. apidiff ignores the type arguments of another package's
// types, so it takes iter.Seq[*Block] for iter.Seq[*Instr].
func instancesByName(pkgs []*types.Package) map[string][]string {
	found := map[string][]string{}
	for _, pkg := range pkgs {
		add := func(owner string, object types.Object, t types.Type) {
			if object.Exported() {
				found["."+strings.TrimPrefix(pkg.Path(), module)+"."+owner+object.Name()] = instances(t)
			}
		}
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			named, isNamed := object.Type().(*types.Named)
			if !isNamed || named.Obj() != object {
				add("", object, object.Type())
				continue
			}
			if !object.Exported() {
				continue
			}
			add("", object, named.Underlying())
			for _, method := range typeutil.IntuitiveMethodSet(named, nil) {
				add(name+".", method.Obj(), method.Type())
			}
			if record, ok := named.Underlying().(*types.Struct); ok {
				for field := range record.Fields() {
					add(name+".", field, field.Type())
				}
			}
		}
	}
	return found
}

// instances lists the generic types in t, with their arguments.
func instances(t types.Type) (found []string) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			return []string{t.String()}
		}
	case *types.Signature:
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			found = append(found, instances(v.Type())...)
		}
	case *types.Map:
		return append(instances(t.Key()), instances(t.Elem())...)
	case interface{ Elem() types.Type }:
		return instances(t.Elem())
	}
	return found
}
