"""Data files to arrays, beside the usual reader of each format."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from benchmarks.timing import Comparison, python
from qpdsl.formats.data_files import read_value


def comparisons(scale: int = 1) -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    tall = random.normal(size=(50_000 * scale, 20)).round(6)
    labelled = pd.DataFrame(tall, [f"s{k}" for k in range(len(tall))]).add_prefix("x")
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "data.csv"))
        ours = partial(read_value, path)
        loadtxt = partial(np.loadtxt, path, delimiter=",")

        for name, values in {"tall": tall, "wide": tall.reshape(100 * scale, -1)}.items():
            np.savetxt(path, values, fmt="%.6f", delimiter=",")
            yield Comparison(f"{name} CSV, {values.size:,} cells", ours, {"np.loadtxt": loadtxt})

        labelled.to_csv(path, sep=";", decimal=",")
        peer = partial(pd.read_csv, path, sep=";", decimal=",", index_col=0)
        yield Comparison("CSV with labels and decimal commas", ours, {"pandas": peer})

        dump_svmlight_file(tall * (tall > 0), np.sign(tall[:, 0]), path, zero_based=False)
        yield Comparison("LIBSVM text", ours, {"scikit-learn": partial(load_svmlight_file, path)})

        book = str(Path(folder, "data.xlsx"))
        labelled[: 2_000 * scale].to_excel(book)
        peer = partial(pd.read_excel, book, index_col=0, engine="calamine")
        yield Comparison("workbook", partial(read_value, book), {"pandas": peer})

        np.savetxt(path, tall[:10, :3], delimiter=",")
        script = f"import pandas; print(pandas.read_csv({path!r}, header=None))"
        yield Comparison(
            "command with a small CSV",
            python("-m", "qpdsl", "matrices", "min_w ||X w||^2", f"X={path}"),
            {"pandas, reading alone": python("-c", script)},
        )
