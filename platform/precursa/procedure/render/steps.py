"""The steps of a firing."""

from functools import lru_cache

from precursa.chemistry.wording import listed
from precursa.procedure.firing import BenchWork, Drying, Firing, Regrinding, Sealing, Stage, WeighingOut
from precursa.procedure.render.bench import bench_step, drying_step, regrinding_step, sealing_step, weighing_step
from precursa.procedure.render.furnace import furnace_steps
from precursa.procedure.render.step import Step


def render(firing: Firing, impurities: tuple[str, ...] = ()) -> tuple[Step, ...]:
    """The steps in order, ending with the X-ray pattern in which to look for `impurities`; none with no procedure."""
    steps: list[Step] = []
    for operation in firing.operations:
        match operation:
            case Stage():
                steps += furnace_steps(operation)
            case BenchWork():
                steps.append(bench_step(operation))
            case Regrinding():
                steps.append(regrinding_step(operation))
            case WeighingOut():
                steps.append(weighing_step(operation))
            case Drying():
                steps.append(drying_step(operation))
            case Sealing():
                steps.append(sealing_step(operation))
    return (*steps, _checking_step(impurities)) if steps else ()


@lru_cache(maxsize=1024)
def _checking_step(impurities: tuple[str, ...]) -> Step:
    look_for = f"Look for {listed(impurities)}, and for" if impurities else "Look for"
    return Step("check", f"Take a powder X-ray pattern. {look_for} unreacted reagents.")
