"""Writers of the files of SPSS, Stata and SAS, none of them ours."""

import ctypes as c
from functools import partial

import pandas as pd
import pyreadstat
from pyreadstat import _readstat_writer


def write_sas7bdat(frame, path, is_packed=False, **options):
    """pyreadstat has no call for these, but the ReadStat within it has. It is given what goes into an xpt."""
    pyreadstat.write_xport(frame, path, **options)
    stored, about = pyreadstat.read_xport(path, disable_datetime_conversion=True)
    library, written = c.CDLL(_readstat_writer.__file__), bytearray()
    library.readstat_writer_init.restype = library.readstat_add_variable.restype = c.c_void_p

    @c.CFUNCTYPE(c.c_ssize_t, c.c_void_p, c.c_size_t, c.c_void_p)
    def take(data, length, _):
        written.extend(c.string_at(data, length))
        return length

    writer, variables = c.c_void_p(library.readstat_writer_init()), []
    library.readstat_set_data_writer(writer, take)
    library.readstat_writer_set_compression(writer, int(is_packed))
    for name, label in about.column_names_to_labels.items():
        kind = 0 if about.readstat_variable_types[name] == "string" else 5
        width = c.c_size_t(about.variable_storage_width[name])
        variables.append(c.c_void_p(library.readstat_add_variable(writer, name.encode(), kind, width)))
        library.readstat_variable_set_label(variables[-1], (label or "").encode())
        library.readstat_variable_set_format(
            variables[-1], (about.original_variable_types[name] or "").encode()
        )
    errors = [library.readstat_begin_writing_sas7bdat(writer, None, c.c_long(len(stored)))]
    for row in stored.itertuples(index=False):
        errors.append(library.readstat_begin_row(writer))
        for variable, value in zip(variables, row, strict=True):
            if pd.isna(value):
                errors.append(library.readstat_insert_missing_value(writer, variable))
            elif isinstance(value, str):
                errors.append(library.readstat_insert_string_value(writer, variable, value.encode()))
            else:
                errors.append(library.readstat_insert_double_value(writer, variable, c.c_double(value)))
        errors.append(library.readstat_end_row(writer))
    assert not any([*errors, library.readstat_end_writing(writer)])
    path.write_bytes(written)


WRITERS = {
    "sav": pyreadstat.write_sav,
    "packed.sav": partial(pyreadstat.write_sav, row_compress=True),
    "zsav": partial(pyreadstat.write_sav, compress=True),
    "dta": pyreadstat.write_dta,
    "13.dta": partial(pyreadstat.write_dta, version=13),
    "10.dta": partial(pyreadstat.write_dta, version=10),
    "xpt": pyreadstat.write_xport,
    "5.xpt": partial(pyreadstat.write_xport, file_format_version=5),
    "sas7bdat": write_sas7bdat,
    "packed.sas7bdat": partial(write_sas7bdat, is_packed=True),
}
