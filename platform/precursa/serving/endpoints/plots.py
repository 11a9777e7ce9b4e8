"""Plots as SVG. They are drawn on request, so that no other answer pays for them."""

import asyncio
from collections.abc import Callable
from typing import Literal, TypeVar

from fastapi import FastAPI, Request
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError

from precursa.chemistry.reactions.balancing import balance_moles, forms_by_reagent, known_target
from precursa.chemistry.reagents.identity import reagent
from precursa.errors import InputError
from precursa.planning.options import Reagents
from precursa.procedure.render.step import Step
from precursa.serving.endpoints.common import takes
from precursa.serving.plots.figures import Fired, energy_plot, furnace_plot, path_plot

_MOST_STEPS = _MOST_NAMED = 100

_Asked = TypeVar("_Asked", bound="_Plot")


class _Plot(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    width_px: int = Field(default=640, ge=260, le=2000, description="Of the picture. Its text keeps its size.")


class FurnaceRequest(_Plot):
    procedure: list[Step] = Field(max_length=_MOST_STEPS, description="A route's `procedure`.")


class EnergyRequest(_Plot):
    target: str = Field(description="The formula to make.")
    precursors: Reagents = Field(description="The reagents.")
    temperature_c: float = Field(ge=0, le=5000, description="Of the hottest firing.")
    atmosphere: Literal["air", "oxygen", "inert", "reducing", "sealed"] = Field(
        default="air", description="Of that firing."
    )
    ratio: dict[str, PositiveFloat] = Field(
        default={}, max_length=_MOST_NAMED, description="Relative moles, where two reagents supply one element."
    )

    def fired(self) -> Fired:
        reagents = list(forms_by_reagent(self.precursors))
        shares = {name: share for name, share in self.ratio.items() if reagent(name) in reagents}
        balance = balance_moles(known_target(self.target).anhydrous(), reagents, shares if len(shares) > 1 else None)
        return Fired(balance, self.temperature_c, self.atmosphere)


class _Svg(Response):
    media_type = "image/svg+xml"


def add_endpoints(app: FastAPI) -> None:
    async def drawn(kind: type[_Asked], request: Request, draw: Callable[[_Asked], str]) -> Response:
        body = await request.body()
        return _Svg(await asyncio.to_thread(lambda: draw(_read(kind, body))))

    @app.post("/v1/furnace.svg", response_class=_Svg, **takes(FurnaceRequest))
    async def furnace(request: Request) -> Response:
        """The furnace programme of a procedure: temperature against time."""
        return await drawn(FurnaceRequest, request, lambda asked: furnace_plot(asked.procedure, asked.width_px))

    @app.post("/v1/path.svg", response_class=_Svg, **takes(EnergyRequest))
    async def path(request: Request) -> Response:
        """Computed energies along a reaction as fired: the reagents, the phases that compete, and the target."""
        return await drawn(EnergyRequest, request, lambda asked: path_plot(asked.fired(), asked.width_px))

    @app.post("/v1/energy.svg", response_class=_Svg, **takes(EnergyRequest))
    async def energy(request: Request) -> Response:
        """The computed Gibbs energy of a reaction against temperature, in the atmosphere of its firing."""
        return await drawn(EnergyRequest, request, lambda asked: energy_plot(asked.fired(), asked.width_px))


def _read(kind: type[_Asked], body: bytes) -> _Asked:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc'])) or 'the request':.80}: {first['msg']:.300}") from None
