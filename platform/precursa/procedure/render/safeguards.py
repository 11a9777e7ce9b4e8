"""The limits of a firing, said as cautions for those who weigh a set of their own and fire it their own way."""

from collections.abc import Iterator

from precursa.procedure.choose.safeguards import Safeguards
from precursa.procedure.render.bench import tube_size
from precursa.procedure.render.furnace import sentences
from precursa.procedure.render.words import vessel_name, with_article


def safeguards_in_words(safeguards: Safeguards) -> Iterator[str]:
    vessel = with_article(vessel_name(safeguards.vessel)) if safeguards.vessel else None
    if safeguards.hydrogen_bar:
        yield f"This needs H2 at about {safeguards.hydrogen_bar:g} bar, in {vessel} that is rated for it."
    elif vessel:
        yield f"Fire in {vessel}: {safeguards.reason}."
    for hold in safeguards.holds:
        [reason] = sentences([hold.precaution])
        yield f"Heat slowly to {hold.temperature_c:g} °C and hold for {hold.hours:g} h. {reason}"
    if sealing := safeguards.sealing:
        yield tube_size(sealing)
        if safeguards.is_unsafe_hotter:
            yield f"Do not take a tube of that size above {sealing.hottest_c:g} °C: a hotter firing needs more room."
    if limit := safeguards.limit:
        yield f"Stay below about {limit.temperature_c:.0f} °C: {limit.reason}."
