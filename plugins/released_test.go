package plugins

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"

	"github.com/edscore-go/edscore/internal/released"
	"github.com/edscore-go/edscore/plugins/internal/pluginv1"
)

func TestReleasedProtocolRemains(t *testing.T) {
	file := protodesc.ToFileDescriptorProto(pluginv1.File_edscore_plugin_v1_objective_proto)
	var lines []string
	for _, message := range file.GetMessageType() {
		for _, f := range message.GetField() {
			field := fmt.Sprintf("%s.%s = %d", message.GetName(), f.GetName(), f.GetNumber())
			lines = append(lines, fmt.Sprintf("%s %s %s%s", field, f.GetLabel(), f.GetType(), f.GetTypeName()))
		}
	}
	for _, enum := range file.GetEnumType() {
		for _, value := range enum.GetValue() {
			lines = append(lines, fmt.Sprintf("%s.%s = %d", enum.GetName(), value.GetName(), value.GetNumber()))
		}
	}
	for _, service := range file.GetService() {
		for _, m := range service.GetMethod() {
			method := service.GetName() + "." + m.GetName()
			lines = append(lines, fmt.Sprintf("%s(%s) %s", method, m.GetInputType(), m.GetOutputType()))
		}
	}
	released.Check(t, "testdata/released-protocol.txt", lines)
}
