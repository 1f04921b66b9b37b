package plugins

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/plugins/internal/wire"
	"github.com/edscore-go/edscore/pretrain"
)

// server answers the protocol's calls inside a plugin.
type server struct {
	pb.UnimplementedObjectiveServiceServer
	factories   map[string]pretrain.Factory
	description *pb.DescribeResponse

	mu    sync.Mutex
	built map[string]pretrain.Objective // by name and options, since New may be slow
}

func newServer(factories []pretrain.Factory) (*server, error) {
	if len(factories) == 0 {
		return nil, errors.New("a plugin needs at least one objective to serve")
	}
	s := &server{
		factories:   map[string]pretrain.Factory{},
		description: &pb.DescribeResponse{},
		built:       map[string]pretrain.Objective{},
	}
	for _, f := range factories {
		description, err := wire.EncodeFactory(f)
		if err != nil {
			return nil, err
		}
		if _, taken := s.factories[f.Name]; taken {
			return nil, fmt.Errorf("two objectives are named %q", f.Name)
		}
		s.factories[f.Name] = f
		s.description.Objectives = append(s.description.Objectives, description)
	}
	return s, nil
}

func (s *server) Describe(context.Context, *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	return s.description, nil
}

func (s *server) Validate(_ context.Context, request *pb.ValidateRequest) (*pb.ValidateResponse, error) {
	if _, err := s.objective(request.GetObjective()); err != nil {
		return nil, err
	}
	return &pb.ValidateResponse{}, nil
}

func (s *server) Plan(ctx context.Context, request *pb.PlanRequest) (*pb.PlanResponse, error) {
	plan, err := s.plan(ctx, request.GetObjective(), request.GetSchema())
	if err != nil {
		return nil, err
	}
	return wire.EncodePlan(plan), nil
}

func (s *server) plan(ctx context.Context, o *pb.Objective, m *pb.Schema) (pretrain.Plan, error) {
	objective, err := s.objective(o)
	if err != nil {
		return pretrain.Plan{}, err
	}
	schema, err := wire.DecodeSchema(m)
	if err != nil {
		return pretrain.Plan{}, err
	}
	plan, err := objective.Plan(ctx, schema)
	if err != nil {
		return plan, refusal(err)
	}
	return plan, nil
}

func (s *server) Loss(ctx context.Context, request *pb.LossRequest) (*pb.LossResponse, error) {
	plan, err := s.plan(ctx, request.GetObjective(), request.GetSchema())
	if err != nil {
		return nil, err
	}
	out, err := wire.DecodeOutputs(request)
	if err != nil {
		return nil, err
	}
	head := plan.Terms()[request.GetTerm()].Plan.Heads[request.GetHead()]
	if head.Loss == nil {
		return nil, status.Error(codes.Unknown, "a custom head needs a loss")
	}
	loss, err := head.Loss.Loss(ctx, out)
	if err == nil {
		err = loss.Check(out) // rows of the wrong lengths can't be told once they are packed
	}
	if err != nil {
		return nil, status.Error(codes.Unknown, err.Error())
	}
	return wire.EncodeLoss(loss), nil
}

func (s *server) Prepare(ctx context.Context, request *pb.PrepareRequest) (*pb.PrepareResponse, error) {
	objective, err := s.objective(request.GetObjective())
	if err != nil {
		return nil, err
	}
	schema, err := wire.DecodeSchema(request.GetSchema())
	if err != nil {
		return nil, err
	}
	batch, err := wire.DecodeBatch(request.GetBatch())
	if err != nil {
		return nil, err
	}
	task, err := objective.Prepare(ctx, schema, batch)
	if err != nil {
		// Its plan accepted this data, so this is no refusal.
		return nil, status.Error(codes.Unknown, err.Error())
	}
	return wire.EncodeTask(task), nil
}

func (s *server) objective(m *pb.Objective) (pretrain.Objective, error) {
	key, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if objective, ok := s.built[string(key)]; ok {
		return objective, nil
	}
	factory, ok := s.factories[m.GetName()]
	if !ok {
		return nil, status.Errorf(codes.NotFound, "no objective is named %q", m.GetName())
	}
	options, err := factory.Resolve(wire.DecodeOptions(m))
	if err != nil {
		return nil, refusal(err)
	}
	objective, err := factory.New(options)
	if err != nil {
		return nil, refusal(err)
	}
	s.built[string(key)] = objective
	return objective, nil
}

func refusal(err error) error { return status.Error(codes.InvalidArgument, err.Error()) }
