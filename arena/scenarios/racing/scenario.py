"""Racing's settings, and the shapes that follow from them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import ceil, log2
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field as Setting
from pydantic import ValidationInfo, field_validator, model_validator

from arena.errors import ArenaError
from arena.player import Agent
from arena.scenarios.racing import fields, terms, tracks
from arena.scenarios.racing.inspection import inspect_track
from arena.scenarios.racing.measures import RUN_OFF
from arena.scenarios.racing.terms import Event
from arena.scenarios.racing.tracks import Choice, Track
from arena.scenarios.scenario import Arrays, PoseField, Scenario
from arena.spec import Field, Spec

if TYPE_CHECKING:
    from arena.scenarios.games import Games

ATTITUDE_STEP = 0.001  # of a quaternion's unit length
_CAMERA_GAMES = 8
_STICKS = ("throttle", "roll", "pitch", "yaw")
_TICK_SECONDS = 0.02


class Racing(Scenario):
    """Two quadrotors fly through gates, against the clock or side by side. A game is one heat."""

    track: Choice | list[Choice] = Setting(
        "mixed",
        description="straight_N, slalom_N, random_N, split_s, alphapilot or a .toml file. "
        "With a list, or with mixed, each heat draws one.",
    )
    contact: bool = Setting(False, description="The drones share the track. Otherwise each is a ghost to the other.")
    camera: bool = Setting(False, description="Pilots get a picture and telemetry, and nothing else about the track.")
    level: Literal[0, 1, 2, 3] = Setting(
        0, description="1 varies mass and inertia. 2 also shifts the gates in secret. 3 does so on random tracks."
    )
    randomize: bool = Setting(False, description="Each heat draws its own mass, inertia, drag and motor lag.")
    gate_opening: float = Setting(1.5, ge=0.6, le=3, description="A gate's inner width and height, in m.")
    time_limit: float = Setting(60, ge=1, le=600, description="For a heat, in s.")
    gates_ahead: int = Setting(5, ge=1, le=tracks.MAX_PASSES, description="How many coming gates a pilot is told of.")
    image_width: int = Setting(
        160, ge=32, le=1280, multiple_of=16, description="The camera's, in pixels. Its height is 9/16 of that."
    )
    jerk_penalty: float = Setting(0.005, ge=0, le=100, description="The weight of jerk in the shaped reward.")
    jerk_clip: float = Setting(5, gt=0, le=100, description="The most jerk that a tick is charged for, in rad/s.")

    name: ClassVar = "racing"
    rules_version: ClassVar = 1
    variants: ClassVar = (
        {"track": ["straight_3", "random_5", "split_s"], "time_limit": 8},
        {"track": "random_3", "contact": True, "level": 2, "randomize": True, "time_limit": 4},
        {"track": "slalom_3", "contact": True, "camera": True, "image_width": 96, "time_limit": 3},
    )
    suites: ClassVar = {
        "report": [{"track": name} for name in tracks.REPORT],
        "all": [{"track": name} for name in tracks.MIXED],
    }
    headline_metrics: ClassVar = ("completion", "lap_time", "gate_speed", "crash_rate", "jerk")
    rulings: ClassVar = terms.RULINGS
    events: ClassVar = tuple(event.name.lower() for event in Event)
    stops: ClassVar = frozenset(event.name.lower() for event in Event if event >= Event.FINISH)
    truncations: ClassVar = frozenset({"stalled", "time_limit"})
    reward_terms: ClassVar = terms.REWARD_TERMS

    @field_validator("track", mode="before")
    @classmethod
    def _read_files(cls, value: object, info: ValidationInfo) -> Choice | list[Choice]:
        """A file's content takes the place of its name, so that a replay or a league's store needs no file."""
        try:
            if not isinstance(value, list | tuple):
                return tracks.settle(value, info.context)
            if not 1 <= len(value) <= tracks.MAX_CHOICES:
                raise ArenaError(f"should list 1 to {tracks.MAX_CHOICES} tracks, not {len(value)}.")
            return [tracks.settle(each, info.context) for each in value]
        except ArenaError as error:
            raise ValueError(f"is wrong: {error}") from None

    @model_validator(mode="after")
    def _check_tracks(self) -> Self:
        for track in self.tracks:
            if self.level == 3 and not any(track.spread):
                raise ValueError(f"level 3 races random tracks, not {track.name!r}. Use random_N, mixed or level 2.")
            try:
                inspect_track(track, self.gate_opening, self.time_limit, shifted=self.level >= 2)
            except ArenaError as error:
                hint = " It is one of the 'mixed' tracks: choose others with 'track'." if self.track == "mixed" else ""
                raise ValueError(f"{error}{hint}") from None
            if any(other.name == track.name and other != track for other in self.tracks):
                raise ValueError(f"two different tracks are called {track.name!r}. Give each file its own 'name'.")
        return self

    @cached_property
    def tracks(self) -> tuple[Track, ...]:
        """Each heat draws one of these, all equally likely."""
        mixed = tracks.MIXED_RANDOM if self.level == 3 else tracks.MIXED
        choices = (each for choice in self._choices for each in (mixed if choice == "mixed" else [choice]))
        return tuple(map(tracks.build, choices))

    @cached_property
    def most_gates(self) -> int:
        return max(len(track.gates) for track in self.tracks)

    @cached_property
    def spec(self) -> Spec:
        if self.camera:
            return Spec(
                (*fields.TELEMETRY, *fields.SHUTTER), 1, _STICKS, _TICK_SECONDS, (fields.camera(self.image_width),)
            )
        course, rival = (*fields.COURSE, *fields.coming_gates(self.gates_ahead)), fields.RIVAL if self.contact else ()
        return Spec((*fields.TELEMETRY, *course, *rival), 1, _STICKS, _TICK_SECONDS)

    @cached_property
    def metrics(self) -> Mapping[str, str]:
        """Splits mean something only on one track."""
        if len(set(self.tracks)) > 1:
            return terms.METRICS
        track = self.tracks[0]
        laps = {f"lap_{n}": f"The time of lap {n}, in s." for n in range(1, track.laps + 1) if track.laps > 1}
        splits = {f"split_{n}": f"From the start to gate {n}, in s." for n in range(1, track.passes + 1)}
        return terms.METRICS | laps | splits

    @cached_property
    def poses(self) -> tuple[PoseField, ...]:
        points = [point[:3] for track in self.tracks for point in (track.start, *track.gates)]
        farthest = np.abs(points).max() + 2 * float(RUN_OFF)  # m, with room for the gates' spread
        step = 0.001 * 2 ** max(0, ceil(log2(farthest / 32.767)))
        return (
            PoseField("position", (2, 3), step),
            PoseField("attitude", (2, 4), ATTITUDE_STEP),
            PoseField("gates_passed", (2,), 1),
        )

    @property
    def scenery(self) -> tuple[Field, ...]:
        return (
            Field("track", (), "", "Which of the tracks was drawn, from 0."),
            Field("gate_count", (), "", "How many of the gates below are in use."),
            Field("gate_position", (self.most_gates, 3), "m", "Each one's true centre."),
            Field("gate_heading", (self.most_gates, 2), "", "The cosine and sine of its true yaw."),
        )

    def merit(self, metrics: Arrays) -> NDArray[np.floating]:
        return np.nan_to_num(1 / metrics["lap_time"])

    @property
    def match_games(self) -> int:
        return _CAMERA_GAMES if self.camera else super().match_games

    @property
    def public_settings(self) -> dict[str, Any]:
        return self.model_dump(exclude={"track"} if self.camera else None)

    @property
    def is_fully_observed(self) -> bool:
        """A pilot must see its rival, and know every gate from the start: by the settings, or by looking ahead."""
        is_one_layout = len(set(self.tracks)) == 1 and not any(self.tracks[0].spread)
        knows_gates = self.level < 2 and (is_one_layout or self.gates_ahead >= self.most_gates)
        return self.contact and not self.camera and knows_gates

    @property
    def has_secret_scenery(self) -> bool:
        """Anyone can look up a built-in track."""
        return self.camera and any(isinstance(choice, dict) for choice in self._choices)

    @property
    def _choices(self) -> list[Choice]:
        return self.track if isinstance(self.track, list) else [self.track]

    # Imported on use: reading a league file should not have to load the compiler.

    def games(self, capacity: int) -> "Games":
        from arena.scenarios.racing.heats import Heats

        return Heats(self, capacity)

    def house(self) -> Mapping[str, Agent]:
        from arena.scenarios.racing.house import CAMERA_PILOTS, PILOTS

        return CAMERA_PILOTS if self.camera else PILOTS

    def draw(self, poses: Arrays, scenery: Arrays, seats: Sequence[int] = (0, 1)) -> NDArray[np.uint8]:
        from arena.scenarios.racing.picture import draw

        return draw(poses, scenery, seats, self.gate_opening)
