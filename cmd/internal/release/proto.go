package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/walk"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// descriptorSet compiles a checkout's public .proto files, as 'protoc -o' would.
func descriptorSet(checkout string) ([]byte, error) {
	root := filepath.Join(checkout, "proto")
	names, _ := fs.Glob(os.DirFS(root), "gimbal/v1/*.proto")
	if len(names) == 0 {
		return nil, errors.New(root + " has no gimbal/v1/*.proto")
	}
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{ImportPaths: []string{root}}}
	files, err := compiler.Compile(context.Background(), names...)
	if err != nil {
		return nil, err
	}
	var set descriptorpb.FileDescriptorSet
	for _, file := range files {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(&set)
}

// protoBreaks lists the declarations of a descriptor set that the checkout has
// removed or changed. Names count as well as numbers, because passes in other
// languages are compiled against them, and saved functions are JSON.
func protoBreaks(released []byte, checkout string) (found []string, err error) {
	current, err := descriptorSet(checkout)
	if err != nil {
		return nil, err
	}
	before, beforeErr := declarations(released)
	now, nowErr := declarations(current)
	if err := errors.Join(beforeErr, nowErr); err != nil {
		return nil, err
	}
	for name, was := range before {
		if is, kept := now[name]; !kept {
			found = append(found, fmt.Sprintf("%s: removed", name))
		} else if is != was {
			found = append(found, fmt.Sprintf("%s: changed from (%s) to (%s)", name, was, is))
		}
	}
	slices.Sort(found)
	return found, nil
}

// declarations describes everything that a descriptor set declares, by its full name.
func declarations(data []byte) (map[protoreflect.FullName]string, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(data, &set); err != nil {
		return nil, err
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		return nil, err
	}
	all := map[protoreflect.FullName]string{}
	for file := range files.RangeFiles {
		err = errors.Join(err, walk.Descriptors(file, func(d protoreflect.Descriptor) error {
			all[d.FullName()] = describe(d)
			return nil
		}))
	}
	return all, err
}

// describe gives the properties of a declaration that must not change. Its
// members are declarations of their own, so that more can be added.
func describe(d protoreflect.Descriptor) string {
	switch d := d.(type) {
	case protoreflect.MessageDescriptor:
		return "message in " + d.ParentFile().Path()
	case protoreflect.EnumDescriptor:
		return "enum in " + d.ParentFile().Path()
	case protoreflect.ServiceDescriptor:
		return "service in " + d.ParentFile().Path()
	case protoreflect.EnumValueDescriptor:
		return fmt.Sprintf("%d of %s", d.Number(), d.Parent().Name())
	case protoreflect.MethodDescriptor:
		stream := map[bool]string{true: "stream "}
		return fmt.Sprintf("%s%s returns %s%s", stream[d.IsStreamingClient()], d.Input().FullName(), stream[d.IsStreamingServer()], d.Output().FullName())
	case protoreflect.FieldDescriptor:
		return describeField(d)
	default:
		return "oneof"
	}
}

func describeField(field protoreflect.FieldDescriptor) string {
	text := field.Kind().String()
	if message := field.Message(); message != nil {
		text += " " + string(message.FullName())
	} else if enum := field.Enum(); enum != nil {
		text += " " + string(enum.FullName())
	}
	switch oneof := field.ContainingOneof(); {
	case field.IsMap():
		text = "map of " + text
	case field.IsList() || field.HasOptionalKeyword():
		text = field.Cardinality().String() + " " + text
	case oneof != nil:
		text += " in oneof " + string(oneof.Name())
	}
	return fmt.Sprintf("%s = %d, %s in JSON", text, field.Number(), field.JSONName())
}
