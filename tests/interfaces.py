"""One job through the command, HTTP and Python."""

import json
from pathlib import Path

import polars as pl

import hemalens as package


def form(parts):
    """The body and headers of a form. A part is a name with a path, or with bytes and perhaps a file name."""
    body = b""
    for name, content, *label in parts:
        if isinstance(content, Path):
            content, label = content.read_bytes(), [content.name]
        names = "".join([f'name="{name}"', *(f'; filename="{each}"' for each in label)])
        body += f"--edge\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + content + b"\r\n"
    return body + b"--edge--\r\n", {"content-type": "multipart/form-data; boundary=edge"}


def post(server, path, parts, **headers):
    body, form_headers = form(parts)
    return server.request("POST", path, body, **form_headers, **headers)


def records(frame):
    """The rows as the command's JSON has them."""
    if isinstance(frame, pl.DataFrame):
        return frame.to_dicts()
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def rows_everywhere(hemalens, server, job, file, **own):
    """The rows, which all three must agree on. `own` has the paths of a model, rules or wording."""
    flags = [f"--{name}={path}" for name, path in own.items()]
    rows = json.loads(hemalens(job, file, *flags, "--format", "json").stdout)
    answer = post(server, "couples" if job == "couple" else job, [("file", file), *own.items()])
    assert json.loads(answer.body) == rows
    assert records(getattr(package, job)(file, **own)) == rows
    return rows
