package pb

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/repgraph/repgraph/checks/api"
)

// A list is any of protoreflect's lists of descriptors.
type list[T any] interface {
	Len() int
	Get(int) T
}

func describeEach[T any](items list[T], describe func(T) []string) (features []string) {
	for i := range items.Len() {
		features = append(features, describe(items.Get(i))...)
	}
	return features
}

func TestAPIOfTheService(t *testing.T) {
	file := File_repgraph_v1_relevancy_proto
	features := []string{
		"file " + file.Path(),
		"option csharp_namespace = " + protodesc.ToFileDescriptorProto(file).GetOptions().GetCsharpNamespace(),
	}
	features = append(features, describeEach(file.Services(), func(s protoreflect.ServiceDescriptor) []string {
		return describeEach(s.Methods(), describeMethod)
	})...)
	features = append(features, describeEach(file.Messages(), describeMessage)...)
	features = append(features, describeEach(file.Enums(), describeEnum)...)
	api.Check(t, "../../../../../api/grpc.txt", features, `(\w+)(?: = |\(|$)`)
}

func describeMethod(m protoreflect.MethodDescriptor) []string {
	stream := map[bool]string{true: "stream "}
	return []string{fmt.Sprintf("rpc %s(%s%s) returns (%s%s)",
		m.FullName(), stream[m.IsStreamingClient()], m.Input().FullName(), stream[m.IsStreamingServer()], m.Output().FullName())}
}

func describeMessage(m protoreflect.MessageDescriptor) []string {
	features := append(describeEach(m.Fields(), describeField), "message "+string(m.FullName()))
	features = append(features, describeEach(m.Messages(), describeMessage)...)
	return append(features, describeEach(m.Enums(), describeEnum)...)
}

func describeField(f protoreflect.FieldDescriptor) []string {
	kind := f.Kind().String()
	if f.Message() != nil {
		kind = string(f.Message().FullName())
	} else if f.Enum() != nil {
		kind = string(f.Enum().FullName())
	}
	switch {
	case f.Cardinality() == protoreflect.Repeated:
		kind = "repeated " + kind
	case f.HasOptionalKeyword():
		kind = "optional " + kind
	case f.ContainingOneof() != nil:
		kind = fmt.Sprintf("oneof %s, %s", f.ContainingOneof().Name(), kind)
	}
	return []string{fmt.Sprintf("message %s, %s %s = %d", f.Parent().FullName(), kind, f.Name(), f.Number())}
}

func describeEnum(e protoreflect.EnumDescriptor) []string {
	return describeEach(e.Values(), func(v protoreflect.EnumValueDescriptor) []string {
		return []string{fmt.Sprintf("enum %s, %s = %d", e.FullName(), v.Name(), v.Number())}
	})
}
