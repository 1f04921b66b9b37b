from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Modality(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODALITY_LOG: _ClassVar[Modality]
    MODALITY_TEXT: _ClassVar[Modality]

class FeatureKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FEATURE_KIND_CATEGORICAL: _ClassVar[FeatureKind]
    FEATURE_KIND_CONTINUOUS: _ClassVar[FeatureKind]

class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATE_PRESENT: _ClassVar[State]
    STATE_UNKNOWN: _ClassVar[State]
    STATE_MASKED: _ClassVar[State]

class Tower(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOWER_LARGE: _ClassVar[Tower]
    TOWER_SMALL: _ClassVar[Tower]

class HeadKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HEAD_KIND_CLASSIFY: _ClassVar[HeadKind]
    HEAD_KIND_REGRESS: _ClassVar[HeadKind]
    HEAD_KIND_BINARY: _ClassVar[HeadKind]
    HEAD_KIND_ORIGINALITY: _ClassVar[HeadKind]
    HEAD_KIND_CONTRAST: _ClassVar[HeadKind]
    HEAD_KIND_SOFT_CLASSIFY: _ClassVar[HeadKind]
    HEAD_KIND_RANK: _ClassVar[HeadKind]
    HEAD_KIND_CUSTOM: _ClassVar[HeadKind]

class Level(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LEVEL_POSITION: _ClassVar[Level]
    LEVEL_SEQUENCE: _ClassVar[Level]
MODALITY_LOG: Modality
MODALITY_TEXT: Modality
FEATURE_KIND_CATEGORICAL: FeatureKind
FEATURE_KIND_CONTINUOUS: FeatureKind
STATE_PRESENT: State
STATE_UNKNOWN: State
STATE_MASKED: State
TOWER_LARGE: Tower
TOWER_SMALL: Tower
HEAD_KIND_CLASSIFY: HeadKind
HEAD_KIND_REGRESS: HeadKind
HEAD_KIND_BINARY: HeadKind
HEAD_KIND_ORIGINALITY: HeadKind
HEAD_KIND_CONTRAST: HeadKind
HEAD_KIND_SOFT_CLASSIFY: HeadKind
HEAD_KIND_RANK: HeadKind
HEAD_KIND_CUSTOM: HeadKind
LEVEL_POSITION: Level
LEVEL_SEQUENCE: Level

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("objectives",)
    OBJECTIVES_FIELD_NUMBER: _ClassVar[int]
    objectives: _containers.RepeatedCompositeFieldContainer[Description]
    def __init__(self, objectives: _Optional[_Iterable[_Union[Description, _Mapping]]] = ...) -> None: ...

class ValidateRequest(_message.Message):
    __slots__ = ("objective",)
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    objective: Objective
    def __init__(self, objective: _Optional[_Union[Objective, _Mapping]] = ...) -> None: ...

class ValidateResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PlanRequest(_message.Message):
    __slots__ = ("objective", "schema", "revision")
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    objective: Objective
    schema: Schema
    revision: int
    def __init__(self, objective: _Optional[_Union[Objective, _Mapping]] = ..., schema: _Optional[_Union[Schema, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class PlanResponse(_message.Message):
    __slots__ = ("plan",)
    PLAN_FIELD_NUMBER: _ClassVar[int]
    plan: Plan
    def __init__(self, plan: _Optional[_Union[Plan, _Mapping]] = ...) -> None: ...

class PrepareRequest(_message.Message):
    __slots__ = ("objective", "schema", "batch")
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    objective: Objective
    schema: Schema
    batch: Batch
    def __init__(self, objective: _Optional[_Union[Objective, _Mapping]] = ..., schema: _Optional[_Union[Schema, _Mapping]] = ..., batch: _Optional[_Union[Batch, _Mapping]] = ...) -> None: ...

class PrepareResponse(_message.Message):
    __slots__ = ("task",)
    TASK_FIELD_NUMBER: _ClassVar[int]
    task: Task
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class LossRequest(_message.Message):
    __slots__ = ("objective", "schema", "head", "term", "targets", "outputs", "width")
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    objective: Objective
    schema: Schema
    head: int
    term: int
    targets: Targets
    outputs: bytes
    width: int
    def __init__(self, objective: _Optional[_Union[Objective, _Mapping]] = ..., schema: _Optional[_Union[Schema, _Mapping]] = ..., head: _Optional[int] = ..., term: _Optional[int] = ..., targets: _Optional[_Union[Targets, _Mapping]] = ..., outputs: _Optional[bytes] = ..., width: _Optional[int] = ...) -> None: ...

class LossResponse(_message.Message):
    __slots__ = ("loss", "gradient")
    LOSS_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_FIELD_NUMBER: _ClassVar[int]
    loss: float
    gradient: bytes
    def __init__(self, loss: _Optional[float] = ..., gradient: _Optional[bytes] = ...) -> None: ...

class Description(_message.Message):
    __slots__ = ("name", "doc", "options")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DOC_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    name: str
    doc: str
    options: _containers.RepeatedCompositeFieldContainer[Option]
    def __init__(self, name: _Optional[str] = ..., doc: _Optional[str] = ..., options: _Optional[_Iterable[_Union[Option, _Mapping]]] = ...) -> None: ...

class Option(_message.Message):
    __slots__ = ("name", "type", "doc", "default_value", "choices")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DOC_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_VALUE_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    name: str
    type: str
    doc: str
    default_value: Value
    choices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ..., doc: _Optional[str] = ..., default_value: _Optional[_Union[Value, _Mapping]] = ..., choices: _Optional[_Iterable[str]] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("bool_value", "int_value", "float_value", "string_value", "strings_value")
    BOOL_VALUE_FIELD_NUMBER: _ClassVar[int]
    INT_VALUE_FIELD_NUMBER: _ClassVar[int]
    FLOAT_VALUE_FIELD_NUMBER: _ClassVar[int]
    STRING_VALUE_FIELD_NUMBER: _ClassVar[int]
    STRINGS_VALUE_FIELD_NUMBER: _ClassVar[int]
    bool_value: bool
    int_value: int
    float_value: float
    string_value: str
    strings_value: Strings
    def __init__(self, bool_value: _Optional[bool] = ..., int_value: _Optional[int] = ..., float_value: _Optional[float] = ..., string_value: _Optional[str] = ..., strings_value: _Optional[_Union[Strings, _Mapping]] = ...) -> None: ...

class Strings(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, values: _Optional[_Iterable[str]] = ...) -> None: ...

class Objective(_message.Message):
    __slots__ = ("name", "options")
    class OptionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    name: str
    options: _containers.MessageMap[str, Value]
    def __init__(self, name: _Optional[str] = ..., options: _Optional[_Mapping[str, Value]] = ...) -> None: ...

class Feature(_message.Message):
    __slots__ = ("name", "kind", "size", "reveals")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    REVEALS_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: FeatureKind
    size: int
    reveals: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[FeatureKind, str]] = ..., size: _Optional[int] = ..., reveals: _Optional[_Iterable[str]] = ...) -> None: ...

class Schema(_message.Message):
    __slots__ = ("modality", "max_length", "features", "continues", "special", "span")
    MODALITY_FIELD_NUMBER: _ClassVar[int]
    MAX_LENGTH_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    CONTINUES_FIELD_NUMBER: _ClassVar[int]
    SPECIAL_FIELD_NUMBER: _ClassVar[int]
    SPAN_FIELD_NUMBER: _ClassVar[int]
    modality: Modality
    max_length: int
    features: _containers.RepeatedCompositeFieldContainer[Feature]
    continues: bytes
    special: bytes
    span: float
    def __init__(self, modality: _Optional[_Union[Modality, str]] = ..., max_length: _Optional[int] = ..., features: _Optional[_Iterable[_Union[Feature, _Mapping]]] = ..., continues: _Optional[bytes] = ..., special: _Optional[bytes] = ..., span: _Optional[float] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ("ids", "values", "states")
    IDS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    ids: bytes
    values: bytes
    states: bytes
    def __init__(self, ids: _Optional[bytes] = ..., values: _Optional[bytes] = ..., states: _Optional[bytes] = ...) -> None: ...

class Sequences(_message.Message):
    __slots__ = ("offsets", "columns", "stamps")
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    STAMPS_FIELD_NUMBER: _ClassVar[int]
    offsets: bytes
    columns: _containers.RepeatedCompositeFieldContainer[Column]
    stamps: bytes
    def __init__(self, offsets: _Optional[bytes] = ..., columns: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., stamps: _Optional[bytes] = ...) -> None: ...

class Batch(_message.Message):
    __slots__ = ("sequences", "seeds", "step", "steps", "times", "ends")
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    ENDS_FIELD_NUMBER: _ClassVar[int]
    sequences: Sequences
    seeds: bytes
    step: int
    steps: int
    times: bytes
    ends: bytes
    def __init__(self, sequences: _Optional[_Union[Sequences, _Mapping]] = ..., seeds: _Optional[bytes] = ..., step: _Optional[int] = ..., steps: _Optional[int] = ..., times: _Optional[bytes] = ..., ends: _Optional[bytes] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("inputs", "tower", "causal", "generator", "heads", "mix", "timed")
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    TOWER_FIELD_NUMBER: _ClassVar[int]
    CAUSAL_FIELD_NUMBER: _ClassVar[int]
    GENERATOR_FIELD_NUMBER: _ClassVar[int]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    MIX_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    inputs: _containers.RepeatedScalarFieldContainer[str]
    tower: Tower
    causal: bool
    generator: Generator
    heads: _containers.RepeatedCompositeFieldContainer[Head]
    mix: _containers.RepeatedCompositeFieldContainer[Term]
    timed: bool
    def __init__(self, inputs: _Optional[_Iterable[str]] = ..., tower: _Optional[_Union[Tower, str]] = ..., causal: _Optional[bool] = ..., generator: _Optional[_Union[Generator, _Mapping]] = ..., heads: _Optional[_Iterable[_Union[Head, _Mapping]]] = ..., mix: _Optional[_Iterable[_Union[Term, _Mapping]]] = ..., timed: _Optional[bool] = ...) -> None: ...

class Term(_message.Message):
    __slots__ = ("name", "weight", "plan")
    NAME_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    name: str
    weight: float
    plan: Plan
    def __init__(self, name: _Optional[str] = ..., weight: _Optional[float] = ..., plan: _Optional[_Union[Plan, _Mapping]] = ...) -> None: ...

class Generator(_message.Message):
    __slots__ = ("features", "weight", "tolerance")
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    features: _containers.RepeatedScalarFieldContainer[str]
    weight: float
    tolerance: float
    def __init__(self, features: _Optional[_Iterable[str]] = ..., weight: _Optional[float] = ..., tolerance: _Optional[float] = ...) -> None: ...

class Head(_message.Message):
    __slots__ = ("name", "kind", "level", "weight", "feature", "classes", "hidden", "temperature", "forecast", "outputs")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURE_FIELD_NUMBER: _ClassVar[int]
    FORECAST_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: HeadKind
    level: Level
    weight: float
    feature: str
    classes: int
    hidden: float
    temperature: float
    forecast: bool
    outputs: int
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[HeadKind, str]] = ..., level: _Optional[_Union[Level, str]] = ..., weight: _Optional[float] = ..., feature: _Optional[str] = ..., classes: _Optional[int] = ..., hidden: _Optional[float] = ..., temperature: _Optional[float] = ..., forecast: _Optional[bool] = ..., outputs: _Optional[int] = ...) -> None: ...

class Task(_message.Message):
    __slots__ = ("sequences", "targets", "fill", "mix")
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    FILL_FIELD_NUMBER: _ClassVar[int]
    MIX_FIELD_NUMBER: _ClassVar[int]
    sequences: Sequences
    targets: _containers.RepeatedCompositeFieldContainer[Targets]
    fill: Fill
    mix: _containers.RepeatedCompositeFieldContainer[Task]
    def __init__(self, sequences: _Optional[_Union[Sequences, _Mapping]] = ..., targets: _Optional[_Iterable[_Union[Targets, _Mapping]]] = ..., fill: _Optional[_Union[Fill, _Mapping]] = ..., mix: _Optional[_Iterable[_Union[Task, _Mapping]]] = ...) -> None: ...

class Targets(_message.Message):
    __slots__ = ("at", "ids", "values", "weights", "count")
    AT_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    at: bytes
    ids: bytes
    values: bytes
    weights: bytes
    count: float
    def __init__(self, at: _Optional[bytes] = ..., ids: _Optional[bytes] = ..., values: _Optional[bytes] = ..., weights: _Optional[bytes] = ..., count: _Optional[float] = ...) -> None: ...

class Fill(_message.Message):
    __slots__ = ("at", "truth", "count")
    AT_FIELD_NUMBER: _ClassVar[int]
    TRUTH_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    at: bytes
    truth: _containers.RepeatedCompositeFieldContainer[Column]
    count: float
    def __init__(self, at: _Optional[bytes] = ..., truth: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., count: _Optional[float] = ...) -> None: ...
