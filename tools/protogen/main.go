// Protogen writes the Go code for the service's .proto file, with no need for
// protoc. It is a module of its own, to keep its dependencies out of the library's.
//
//	go -C tools/protogen run .         # write it
//	go -C tools/protogen run . -check  # fail unless it is current
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

const (
	root   = "../.."
	source = "repgraph/v1/relevancy.proto"
	module = "github.com/repgraph/repgraph"
)

func main() {
	check := flag.Bool("check", false, "compare the files with what would be written")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*check); err != nil {
		log.Fatal(err)
	}
}

func run(check bool) error {
	request, err := compile()
	if err != nil {
		return err
	}
	for _, plugin := range []string{"protoc-gen-go", "protoc-gen-go-grpc"} {
		files, err := generate(plugin, request)
		if err != nil {
			return fmt.Errorf("%s: %w", plugin, err)
		}
		for _, f := range files {
			path, code := filepath.Join(root, f.GetName()), []byte(f.GetContent())
			if old, _ := os.ReadFile(path); bytes.Equal(old, code) {
				continue
			} else if check {
				return fmt.Errorf(`%s is out of date; run "go -C tools/protogen run ."`, f.GetName())
			}
			if err := os.WriteFile(path, code, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

// compile returns what protoc would hand to a plugin.
func compile() ([]byte, error) {
	compiler := protocompile.Compiler{
		Resolver:       &protocompile.SourceResolver{ImportPaths: []string{filepath.Join(root, "proto")}},
		SourceInfoMode: protocompile.SourceInfoStandard,
	}
	files, err := compiler.Compile(context.Background(), source)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(&pluginpb.CodeGeneratorRequest{
		FileToGenerate: []string{source},
		Parameter:      proto.String("module=" + module),
		ProtoFile:      []*descriptorpb.FileDescriptorProto{protodesc.ToFileDescriptorProto(files[0])},
	})
}

func generate(plugin string, request []byte) ([]*pluginpb.CodeGeneratorResponse_File, error) {
	command := exec.Command("go", "tool", plugin)
	command.Stdin, command.Stderr = bytes.NewReader(request), os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, err
	}
	var response pluginpb.CodeGeneratorResponse
	if err := proto.Unmarshal(output, &response); err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, errors.New(response.GetError())
	}
	return response.File, nil
}
