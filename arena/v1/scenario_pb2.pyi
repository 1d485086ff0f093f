from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Scenario(_message.Message):
    __slots__ = ("name", "rules_version", "settings_json", "spec")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RULES_VERSION_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_JSON_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    name: str
    rules_version: int
    settings_json: str
    spec: Spec
    def __init__(self, name: _Optional[str] = ..., rules_version: _Optional[int] = ..., settings_json: _Optional[str] = ..., spec: _Optional[_Union[Spec, _Mapping]] = ...) -> None: ...

class Spec(_message.Message):
    __slots__ = ("fields", "images", "drones", "controls", "tick_seconds")
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    DRONES_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    TICK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    fields: _containers.RepeatedCompositeFieldContainer[Field]
    images: _containers.RepeatedCompositeFieldContainer[Field]
    drones: int
    controls: _containers.RepeatedScalarFieldContainer[str]
    tick_seconds: float
    def __init__(self, fields: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., images: _Optional[_Iterable[_Union[Field, _Mapping]]] = ..., drones: _Optional[int] = ..., controls: _Optional[_Iterable[str]] = ..., tick_seconds: _Optional[float] = ...) -> None: ...

class Field(_message.Message):
    __slots__ = ("name", "shape", "unit", "description", "per_drone")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PER_DRONE_FIELD_NUMBER: _ClassVar[int]
    name: str
    shape: _containers.RepeatedScalarFieldContainer[int]
    unit: str
    description: str
    per_drone: bool
    def __init__(self, name: _Optional[str] = ..., shape: _Optional[_Iterable[int]] = ..., unit: _Optional[str] = ..., description: _Optional[str] = ..., per_drone: bool = ...) -> None: ...
