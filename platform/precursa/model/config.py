"""Every setting of a model, and the named presets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from precursa.errors import InputError


@dataclass(frozen=True)
class Config:
    # "elements": a token per element, neighbours as votes, one order of reagents, a masked search.
    # "paper": one target token, neighbours as tokens, shuffled order, a free search.
    design: Literal["elements", "paper"] = "elements"
    vocabulary_size: int | None = None  # K, the commonest reagents kept; None keeps all
    screen_vocabulary: bool = False  # add the ordinary reagents that the recipes lack, and screen even a benchmark's
    neighbours: int = 32  # L, the training recipes retrieved for a target; 0 turns retrieval off
    composition: bool = True  # False hides the Magpie features, for the paper's structure-only model
    structure_encoder: str | None = None  # None ignores crystal structures

    width: int = 96
    heads: int = 4
    feedforward: int = 192
    encoder_layers: int = 2
    decoder_layers: int = 1
    decoder_attention: bool = True  # False gives each step the mean of the steps before it, for a much faster search

    epochs: int = 20
    batch_size: int = 128  # smaller for a small corpus; for several workers, see `training.loop.batch_share`
    learning_rate: float = 3e-3
    weight_decay: float = 0.8
    dropout: float = 0.15
    identity_dropout: float = 0.2  # how often a reagent or an element is known by its properties alone
    neighbour_dropout: float = 0.3  # how often a row is trained without neighbours, so that a model can do without
    paper_weighting: float = 0.75  # a row is drawn in proportion to (its papers / its paper's rows) ** this
    reduced_oxides: float = 0.0  # the weight of rule-made routes to a reduced oxide, beside its reported one
    ammonium_phosphate: float = 0.0  # the share of a P2O5 route's weight that goes to the same from NH4H2PO4
    curated_weight: float = 1.0  # of a recipe that was written down, beside one that was text-mined
    focal_gamma: float = 0.0  # 0 is cross-entropy
    distilling_steps: int = 0  # above 0, a narrow and faster network then learns from the trained one and replaces it
    seed: int = 0

    beam_width: int = 6
    length_penalty: float = 0.0  # sets are ordered by log probability / length ** length_penalty

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if isinstance(value, bool) or not isinstance(value, int | float) or name == "length_penalty":
                continue
            if not value >= 0 or (value == 0 and name not in _MAY_BE_ZERO):
                raise InputError(f"{name} must be {'0 or more' if name in _MAY_BE_ZERO else 'above 0'}, not {value}")
            if name in _BELOW_ONE and value >= 1:
                raise InputError(f"{name} must be below 1, not {value}")
        if self.width % self.heads:
            raise InputError(f"width {self.width} is not a multiple of heads {self.heads}")
        if not self.decoder_attention and self.design == "paper":
            raise InputError("the paper design needs decoder_attention: its decoder has no other way to see the target")
        if self.distilling_steps and (self.design == "paper" or self.structure_encoder):
            raise InputError("distilling_steps must be 0 in the paper design and with a structure_encoder")
        if not self.composition and (self.design != "paper" or self.structure_encoder is None):
            raise InputError("composition can be off only in the paper design with a structure_encoder")

    def updated(self, changes: Mapping[str, Any]) -> "Config":
        """A copy with `changes`, whose values may be text as typed."""
        from pydantic import TypeAdapter, ValidationError

        current = asdict(self)
        if unknown := sorted(set(changes) - set(current), key=str):
            raise InputError(f"unknown setting {unknown[0]!r}; the settings are {', '.join(current)}")
        try:
            return TypeAdapter(Config).validate_python({**current, **changes})
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else first["msg"].removeprefix("Value error, ")
            raise InputError(cause) from None


_SHARES = {"dropout", "identity_dropout", "neighbour_dropout"}
_BELOW_ONE = {*_SHARES, "ammonium_phosphate"}
_OFF_AT_ZERO = {"neighbours", "weight_decay", "paper_weighting", "reduced_oxides", "focal_gamma", "distilling_steps"}
_MAY_BE_ZERO = {"seed", *_OFF_AT_ZERO, *_BELOW_ONE}

DECODING_FIELDS = frozenset({"beam_width", "length_penalty"})
# What fine-tuning may change. The rest is fixed by the base's weights.
_TUNING_FIELDS = (
    DECODING_FIELDS
    | _SHARES
    | {"epochs", "batch_size", "learning_rate", "weight_decay", "paper_weighting", "focal_gamma", "seed"}
)

_PAPER = Config(
    design="paper",
    vocabulary_size=150,
    neighbours=8,
    width=512,
    heads=8,
    feedforward=2048,
    encoder_layers=6,
    decoder_layers=6,
    epochs=30,
    batch_size=256,
    learning_rate=2e-4,
    weight_decay=0.01,
    identity_dropout=0.0,
    neighbour_dropout=0.0,
    paper_weighting=0.0,
    focal_gamma=2.0,
    beam_width=10,
)
PRESETS = {
    "default": Config(),
    "bundled": Config(
        screen_vocabulary=True, reduced_oxides=0.4, ammonium_phosphate=0.8, curated_weight=2.0, distilling_steps=40_000
    ),
    "paper": _PAPER,
    "paper-narrow": replace(
        _PAPER, width=128, heads=4, feedforward=256, encoder_layers=2, decoder_layers=2, learning_rate=2e-3
    ),
    "tiny": Config(width=32, heads=2, feedforward=64, encoder_layers=1, epochs=8, learning_rate=6e-3, neighbours=8),
}


def tuning_config(base: Config, changes: Mapping[str, Any] | None = None) -> Config:
    """The settings for fine-tuning a model that was trained with `base`."""
    config = replace(
        base,
        neighbours=0,
        epochs=6,
        batch_size=64,
        learning_rate=base.learning_rate / 2,
        weight_decay=0.0,
        dropout=0.0,
        identity_dropout=0.0,
        focal_gamma=0.0,
        distilling_steps=0,
    )
    changed = config.updated(changes or {})
    for name in changes or ():
        if name not in _TUNING_FIELDS and getattr(changed, name) != getattr(config, name):
            raise InputError(f"fine-tuning cannot change {name}: add `--base none` to train from nothing")
    return changed


def preset_named(name: str) -> Config:
    if name not in PRESETS:
        raise InputError(f"unknown preset {name!r}; the presets are {', '.join(PRESETS)}")
    return PRESETS[name]
