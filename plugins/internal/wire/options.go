package wire

import (
	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/pretrain"
)

// EncodeFactory describes a factory. It fails if the factory's declarations are wrong.
func EncodeFactory(f pretrain.Factory) (*pb.Description, error) {
	defaults, err := f.Resolve(nil)
	if err != nil {
		return nil, err
	}
	description := &pb.Description{Name: f.Name, Doc: f.Doc}
	for _, o := range f.Options {
		description.Options = append(description.Options, &pb.Option{
			Name:         o.Name,
			Type:         string(o.Type),
			Doc:          o.Doc,
			DefaultValue: encodeValue(defaults[o.Name]),
			Choices:      o.Choices,
		})
	}
	return description, nil
}

// DecodeFactory reverses EncodeFactory, leaving New to the caller.
func DecodeFactory(m *pb.Description) pretrain.Factory {
	factory := pretrain.Factory{Name: m.GetName(), Doc: m.GetDoc()}
	for _, o := range m.GetOptions() {
		factory.Options = append(factory.Options, pretrain.Option{
			Name:    o.GetName(),
			Type:    pretrain.OptionType(o.GetType()),
			Doc:     o.GetDoc(),
			Default: decodeValue(o.GetDefaultValue()),
			Choices: o.GetChoices(),
		})
	}
	return factory
}

// EncodeObjective names an objective with its resolved options.
func EncodeObjective(name string, options pretrain.Options) *pb.Objective {
	m := &pb.Objective{Name: name, Options: make(map[string]*pb.Value, len(options))}
	for key, value := range options {
		m.Options[key] = encodeValue(value)
	}
	return m
}

// DecodeOptions returns the options that EncodeObjective was given.
func DecodeOptions(m *pb.Objective) map[string]any {
	options := make(map[string]any, len(m.GetOptions()))
	for key, value := range m.GetOptions() {
		options[key] = decodeValue(value)
	}
	return options
}

func encodeValue(value any) *pb.Value {
	switch v := value.(type) {
	case bool:
		return &pb.Value{Kind: &pb.Value_BoolValue{BoolValue: v}}
	case int:
		return &pb.Value{Kind: &pb.Value_IntValue{IntValue: int64(v)}}
	case float64:
		return &pb.Value{Kind: &pb.Value_FloatValue{FloatValue: v}}
	case string:
		return &pb.Value{Kind: &pb.Value_StringValue{StringValue: v}}
	case []string:
		return &pb.Value{Kind: &pb.Value_StringsValue{StringsValue: &pb.Strings{Values: v}}}
	}
	return nil
}

func decodeValue(m *pb.Value) any {
	switch v := m.GetKind().(type) {
	case *pb.Value_BoolValue:
		return v.BoolValue
	case *pb.Value_IntValue:
		return int(v.IntValue)
	case *pb.Value_FloatValue:
		return v.FloatValue
	case *pb.Value_StringValue:
		return v.StringValue
	case *pb.Value_StringsValue:
		return append([]string{}, v.StringsValue.GetValues()...)
	}
	return nil
}
