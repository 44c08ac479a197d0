"""A command's output as text that is stable between runs and easy to compare by eye."""

import csv
import html
import io
import json
import re

BLOCK_TAGS = "title|h[1-6]|p|div|section|header|footer|li|tr|dd|caption|figcaption|summary|svg"
CHANGING = {
    r"""(hemalens |version: ")\d+\.\d+\.\d+""": r"\1VERSION",
    r"\d{14}\+0000": "TIME",
    r'(?<="issued":")[^"]+': "TIME",
    r"(?<=\^ORU_R01\|)[0-9A-F]+": "ID",
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-(?=[0-9a-f]{12})": "ID-",
}


def steady(text):
    """Without what depends on the clock or the version, and the last digits that depend on the processor."""
    for pattern, stand_in in CHANGING.items():
        text = re.sub(pattern, stand_in, text)
    long_number = r"-?\d+\.\d{5,}(e-?\d+)?|-?\d\.\d+e-\d+"
    text = re.sub(long_number, lambda number: str(round(float(number[0]), 4) + 0.0), text)
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


def plain(text):
    return text


def first_lines(text):
    lines = text.splitlines()
    return "\n".join([*lines[:8], f"({len(lines)} lines in all)"])


def cells(text):
    """A line for each filled cell of a CSV, so that a new column only adds lines."""
    header, *rows = csv.reader(io.StringIO(text))
    filled = ([f"{name}: {cell}" for name, cell in zip(header, row, strict=True) if cell] for row in rows)
    return "\n\n".join([",".join(header), *map("\n".join, filled)])


def visible(page):
    """The words of an HTML page, a line for each block."""
    page = re.sub(r"<(style|script)\b.*?</\1>", "", page, flags=re.S)
    page = re.sub(r"\s+", " ", page)
    page = re.sub(rf"</({BLOCK_TAGS})>", "\n", page)
    page = re.sub(r"</t[dh]>", " | ", page)
    lines = html.unescape(re.sub(r"<[^>]*>", " ", page)).splitlines()
    return "\n".join(" ".join(line.split()).removesuffix(" |") for line in lines if line.strip())


def outline(text):
    """Every key of a JSON document. A list is shown by its length and its first item."""

    def lines(key, value, indent):
        if isinstance(value, dict):
            yield f"{indent}{key}"
            for inner in value.items():
                yield from lines(*inner, indent + " ")
        elif isinstance(value, list) and value:
            yield from lines(f"{key}[{len(value)}]", value[0], indent)
        else:
            yield f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}"

    return "\n".join(lines("document", json.loads(text), ""))
