package pretrain

import "slices"

// Modality is the kind of data that a schema describes.
type Modality uint8

// The modalities.
const (
	Log  Modality = iota // students' interactions
	Text                 // word pieces, in the one feature "token"
)

// The names of the built-in features. A log has those that its data provides,
// followed by the user's own.
const (
	Token        = "token"
	Exercise     = "exercise"
	Part         = "part"
	Response     = "response"
	Correctness  = "correctness" // categorical; partial credit is binned
	ElapsedTime  = "elapsed_time"
	Timeliness   = "timeliness"
	ExpTime      = "exp_time"
	InactiveTime = "inactive_time"
)

// FeatureKind says whether a feature's values are ids or numbers.
type FeatureKind uint8

// The kinds of feature.
const (
	Categorical FeatureKind = iota // ids from 0 to Size-1
	Continuous                     // numbers scaled to lie from 0 to 1
)

// Feature describes one column of the data.
type Feature struct {
	Name string
	Kind FeatureKind
	// Size is the number of values of a categorical feature.
	Size int
	// Reveals names the features that this one gives away. While one of those is
	// masked, this one must be masked with it or left out of the inputs.
	Reveals []string
}

// Schema describes the data that an objective will get.
type Schema struct {
	Modality Modality
	// MaxLength is the most positions that a sequence of a batch or a task may
	// have. What the trainer adds (cls, [SEP]) is not counted.
	MaxLength int
	Features  []Feature
	// Continues says, for each token id of a text, whether the piece continues a word.
	Continues []bool
	// Special lists, in increasing order, the token ids that stand for no text,
	// such as [CLS] and [MASK]. An objective should not put them into a sequence.
	Special []int32
	// Span is how many seconds a long history lasts, such as the length of a course. It is zero for a text, and for a
	// log that has no times.
	Span float64 `json:"-"`
}

// Index returns the position of the named feature in Features, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s.Features, func(f Feature) bool { return f.Name == name })
}

// State says whether a value is there to be read.
type State uint8

// The states. The trainer never reads the id or number of a value that isn't Present.
const (
	Present State = iota
	Unknown       // the data doesn't have it
	Masked        // the objective hid it
)

// Column holds one feature's values. States has an entry for each position, as
// has IDs for a categorical feature or Values for a continuous one.
type Column struct {
	IDs    []int32
	Values []float32
	States []State
}

// Sequences holds sequences end to end, with no padding. A sequence may be empty.
type Sequences struct {
	// Offsets starts at 0 and has one more entry than there are sequences: sequence
	// i is the positions from Offsets[i] up to Offsets[i+1].
	Offsets []int32
	// Columns has an entry for each of the schema's features, in order.
	Columns []Column
	// Stamps has an entry for each position in the task of a plan that is Timed. A batch has none.
	Stamps []Stamp `json:",omitempty"`
}

// Stamp tells the model when an interaction was. Time is as in [Batch.Times], and Age is the seconds from then to the
// moment at which the model is asked.
type Stamp struct{ Time, Age float32 }

// AddStamps stamps the next positions, which have the given times and are read at a moment.
func (s *Sequences) AddStamps(times []float64, moment float64) {
	for _, time := range times {
		s.Stamps = append(s.Stamps, Stamp{Time: float32(time), Age: float32(moment - time)})
	}
}

// Len returns the number of sequences.
func (s Sequences) Len() int { return max(0, len(s.Offsets)-1) }

// Positions returns the number of positions in all the sequences.
func (s Sequences) Positions() int {
	if len(s.Offsets) == 0 {
		return 0
	}
	return int(s.Offsets[len(s.Offsets)-1])
}

// Span returns the positions of sequence i, from start up to end.
func (s Sequences) Span(i int) (start, end int) { return int(s.Offsets[i]), int(s.Offsets[i+1]) }

// Append adds positions start up to end of src as one more sequence.
func (s *Sequences) Append(src Sequences, start, end int) {
	if len(s.Offsets) == 0 {
		s.Offsets = []int32{0}
		s.Columns = make([]Column, len(src.Columns))
	}
	s.Offsets = append(s.Offsets, int32(s.Positions()+end-start))
	if len(src.Stamps) > 0 {
		s.Stamps = append(s.Stamps, src.Stamps[start:end]...)
	}
	for i, from := range src.Columns {
		to := &s.Columns[i]
		if len(from.States) > 0 {
			to.States = append(to.States, from.States[start:end]...)
		}
		if len(from.IDs) > 0 {
			to.IDs = append(to.IDs, from.IDs[start:end]...)
		}
		if len(from.Values) > 0 {
			to.Values = append(to.Values, from.Values[start:end]...)
		}
	}
}

// Batch is one step's sequences as the data has them: no value is Masked.
type Batch struct {
	Sequences
	// Seeds has a seed for each sequence, the only randomness an objective may use.
	Seeds []uint64
	// Step counts from 0 up to Steps, the length of the stage.
	Step, Steps int
	// Times and Ends are empty unless the schema has a Span.
	//
	// Times has the seconds from the start of the course to each position, or if the log has dates from the student's
	// first interaction. They never fall within a sequence.
	Times []float64
	// Ends has, for each sequence, the time up to which it is complete. A sequence that stops well before its end is
	// of a student who stopped working. Nothing is known of what came after the end. A history that has no times has
	// zero for all of them, and for its end.
	Ends []float64
}
