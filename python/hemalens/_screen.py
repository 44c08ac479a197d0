"""Carrier screening."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from . import _core, _frames
from ._frames import Frame, Library, Path, Reading, log
from ._study import Model, load_model


def screen(
    data: Path | Frame | Sequence[Path | Frame] | Mapping[str, object],
    *,
    model: Model | Path | None = None,
    rules: Path | None = None,
    prevalence: float | None = None,
    capacity: int | None = None,
    formulas: bool = False,
    keep: str | Sequence[str] = (),
    frame: Library | None = None,
    n_jobs: int | None = None,
    **reading: Unpack[Reading],
) -> Frame:
    """Screens blood counts for thalassemia carriers, and gives the rows that `hemalens screen` does.

    `data` is a file, a pandas or polars frame, a list of them, or one person's values, as in
    `{"hb": 11.2, "mcv": 64, "rbc": 5.6}`. The result is a frame of the input's library, or of pandas,
    unless `frame` names one. The other arguments are the command's flags.

    What was inferred or skipped in reading goes to the `hemalens` logger as warnings.
    """
    library = _frames.chosen_library(frame, data)
    if model is not None and not isinstance(model, Model):
        model = load_model(model)
    options = {
        "model": model and model._file,
        "rules": rules,
        "prevalence": prevalence,
        "capacity": capacity,
        "formulas": formulas,
    }
    read = {**_frames.read_options(reading), "keep": _frames.texts(keep)}
    people: _core.People
    if isinstance(data, Mapping):
        people = [(name, _frames.text(value)) for name, value in data.items()]
    else:
        people = _frames.sources(data)
    threads = _core.Threads(n_jobs, quick=isinstance(data, Mapping))
    columns, notes, summary = _core.screen(people, options, read, library, threads)
    for note in notes:
        log.warning("%s", note)
    log.info("%s", summary)
    return _frames.build(columns, library, data)
