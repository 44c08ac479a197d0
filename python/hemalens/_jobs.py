"""How a call reaches its job in Rust, and what it gives back."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack, cast

from . import _core, _frames
from ._frames import Frame, Library, Path, Reading, log

Format: TypeAlias = Literal["table", "csv", "tsv", "json", "xlsx", "parquet", "arrow", "html", "hl7", "fhir"]
Inputs: TypeAlias = Path | Frame | Sequence[Path | Frame]
#: A frame; with `output`, None; with `format` alone, the bytes of such a file.
Result: TypeAlias = Any


class Delivery(Reading, total=False):
    """How to read the inputs, and where the rows go."""

    #: A file to write in place of the frame, in the format of its extension.
    output: Path | None
    #: The format, whatever the extension. Without `output`, the call gives the bytes.
    format: Format | None
    #: The frame's library. By default it is the input's, or pandas.
    frame: Library | None
    n_jobs: int | None


def run(
    job: str,
    data: Inputs | Mapping[str, object] | None,
    options: dict[str, Any],
    delivery: Delivery,
    own: "_core.Own" = (None, (), None),
) -> Result:
    """Logs the remarks, and the summary as information."""
    library = _frames.chosen_library(delivery.pop("frame", None), data)
    is_person = job == "screen" and isinstance(data, Mapping)
    threads = _core.Threads(delivery.pop("n_jobs", None), quick=is_person)
    place = (delivery.pop("output", None), delivery.pop("format", None), library, threads)
    subjects: _core.Subjects
    if is_person:
        subjects = [(name, _frames.text(value)) for name, value in cast("Mapping[str, object]", data).items()]
    else:
        subjects = [] if job in ("simulate", "template") else _frames.sources(data)
    done = _core.run_job(job, subjects, own, {**options, "read": _frames.read_options(delivery)}, place)
    log_remarks(done)
    if done["summary"]:
        log.info("%s", done["summary"])
    if done["rows"] is None:
        return done["content"]
    # Couples and patients come in an order of their own.
    return _frames.build(done["rows"], library, None if job in ("couple", "thrombophilia") else data)


def log_remarks(done: dict[str, Any]) -> None:
    """What was unread, inferred or skipped is a warning, and the rest of the account information."""
    for is_warning, note, unread in done["remarks"]:
        level = logging.WARNING if is_warning else logging.INFO
        log.log(level, "%s", note["message"], extra={"remedies": note["remedies"], "unread": unread})


def draft_profile(data: Inputs, *, workups: bool = False, **reading: Unpack[Reading]) -> str:
    """The text of a profile for these files or frames, to edit, save and pass as `profile`.

    With `workups`, they are read as `thrombophilia` reads them.
    """
    options = {"workups": workups, "read": _frames.read_options(reading)}
    return _core.draft_profile(_frames.sources(data), options, _core.Threads(None))


def built_in(name: str) -> str:
    """The text of a built-in file, to edit and pass back.

    `name` is `"screening-rules"`, `"thrombophilia-rules"`, `"wording"`, or that of a recipe.
    """
    return _core.built_in(name)
