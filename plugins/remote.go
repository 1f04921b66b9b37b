package plugins

import (
	"context"
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/edscore-go/edscore/plugins/internal/pluginv1"
	"github.com/edscore-go/edscore/plugins/internal/wire"
	"github.com/edscore-go/edscore/pretrain"
)

// describe asks the plugin for its objectives, as factories that call it.
func (p *plugin) describe(ctx context.Context) ([]pretrain.Factory, error) {
	var factories []pretrain.Factory
	err := p.call(ctx, "Describe", func(ctx context.Context, client pb.ObjectiveServiceClient) error {
		reply, err := client.Describe(ctx, &pb.DescribeRequest{})
		if err != nil {
			return err
		}
		if len(reply.GetObjectives()) == 0 {
			return errors.New("it offers no objective")
		}
		for _, description := range reply.GetObjectives() {
			f := wire.DecodeFactory(description)
			f.New = func(options pretrain.Options) (pretrain.Objective, error) { return p.build(f.Name, options) }
			if err := f.Check(); err != nil {
				return err
			}
			factories = append(factories, f)
		}
		return nil
	})
	return factories, err
}

// build has the plugin check the options. The host's timeouts bound it, as a
// factory has no context.
func (p *plugin) build(name string, options pretrain.Options) (pretrain.Objective, error) {
	r := &remote{plugin: p, objective: wire.EncodeObjective(name, options)}
	err := p.call(context.Background(), "Validate", func(ctx context.Context, client pb.ObjectiveServiceClient) error {
		_, err := client.Validate(ctx, &pb.ValidateRequest{Objective: r.objective})
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// remote is an objective in a plugin. It checks each reply itself, so that the error
// for a bad one can name the plugin and show its stderr.
type remote struct {
	plugin    *plugin
	objective *pb.Objective
	plans     sync.Map // the *pb.PlanResponse for each marshalled schema, to check tasks against
}

func (r *remote) Plan(ctx context.Context, s pretrain.Schema) (pretrain.Plan, error) {
	schema, key, err := encodeSchema(s)
	if err != nil {
		return pretrain.Plan{}, err
	}
	var plan pretrain.Plan
	err = r.plugin.call(ctx, "Plan", func(ctx context.Context, client pb.ObjectiveServiceClient) error {
		reply, err := client.Plan(ctx, &pb.PlanRequest{Objective: r.objective, Schema: schema, Revision: revision})
		if err != nil {
			return err
		}
		plan, err = r.decodePlan(reply, schema)
		if err != nil {
			return err
		}
		if err := plan.Check(s); err != nil {
			return err
		}
		r.plans.Store(key, reply)
		return nil
	})
	if err != nil {
		return pretrain.Plan{}, err
	}
	return plan, nil
}

func (r *remote) Prepare(ctx context.Context, s pretrain.Schema, b pretrain.Batch) (pretrain.Task, error) {
	schema, key, err := encodeSchema(s)
	if err != nil {
		return pretrain.Task{}, err
	}
	if err := b.Check(s); err != nil { // a bad batch is not the plugin's fault
		return pretrain.Task{}, err
	}
	if len(b.Offsets) == 0 {
		b.Sequences = s.Empty()
	}
	plan, err := r.knownPlan(ctx, s, schema, key)
	if err != nil {
		return pretrain.Task{}, err
	}
	request := &pb.PrepareRequest{Objective: r.objective, Schema: schema, Batch: wire.EncodeBatch(b)}
	var task pretrain.Task
	err = r.plugin.call(ctx, "Prepare", func(ctx context.Context, client pb.ObjectiveServiceClient) error {
		reply, err := client.Prepare(ctx, request)
		if err != nil {
			return err
		}
		task, err = wire.DecodeTask(reply)
		if err != nil {
			return err
		}
		return task.Check(s, plan)
	})
	if err != nil {
		return pretrain.Task{}, err
	}
	return task, nil
}

func (r *remote) knownPlan(
	ctx context.Context,
	s pretrain.Schema,
	schema *pb.Schema,
	key string,
) (pretrain.Plan, error) {
	stored, _ := r.plans.Load(key)
	if reply, ok := stored.(*pb.PlanResponse); ok {
		return r.decodePlan(reply, schema)
	}
	return r.Plan(ctx, s)
}

// decodePlan gives each custom head a loss that calls the plugin.
func (r *remote) decodePlan(reply *pb.PlanResponse, schema *pb.Schema) (pretrain.Plan, error) {
	plan, err := wire.DecodePlan(reply)
	for t, term := range plan.Terms() {
		for h, head := range term.Plan.Heads {
			if head.Kind == pretrain.Custom {
				term.Plan.Heads[h].Loss = remoteLoss{remote: r, schema: schema, term: t, head: h}
			}
		}
	}
	return plan, err
}

// remoteLoss is the loss of one of a plugin's custom heads.
type remoteLoss struct {
	remote     *remote
	schema     *pb.Schema
	term, head int
}

func (l remoteLoss) Loss(ctx context.Context, out pretrain.Outputs) (pretrain.Loss, error) {
	if len(out.Rows) == 0 {
		return pretrain.Loss{}, nil
	}
	width := len(out.Rows[0])
	request := wire.EncodeOutputs(out, width)
	request.Objective = l.remote.objective
	request.Schema = l.schema
	request.Term = int64(l.term)
	request.Head = int64(l.head)
	var loss pretrain.Loss
	err := l.remote.plugin.call(ctx, "Loss", func(ctx context.Context, client pb.ObjectiveServiceClient) error {
		reply, err := client.Loss(ctx, request)
		if err != nil {
			return err
		}
		loss, err = wire.DecodeLoss(reply, width)
		if err != nil {
			return err
		}
		return loss.Check(out)
	})
	return loss, err
}

func encodeSchema(s pretrain.Schema) (schema *pb.Schema, key string, err error) {
	if err := s.Check(); err != nil {
		return nil, "", err
	}
	schema = wire.EncodeSchema(s)
	data, err := proto.Marshal(schema)
	return schema, string(data), err
}
