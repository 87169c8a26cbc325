import pytest

from qpdsl.evaluation import joins
from qpdsl.lowering import boxes, dense, matrices, nonzeros, squares

AS_IF_LARGE = {(dense, "FEW"): 0, (dense, "SLAB"): 8, (dense, "TILE"): 4}
THRESHOLDS = {
    "small": {},
    "dense": AS_IF_LARGE,
    "sparse": {
        **AS_IF_LARGE,
        (matrices, "SMALL"): 0,
        (matrices, "DENSE_SHARE"): 1e9,
        (nonzeros, "REPEATED"): 1,
        (squares, "FEW_COLUMNS"): 0,
    },
    "listed": {
        (boxes, "FULL_ENOUGH"): 2,
        (joins, "RARE"): 2,
        (squares, "FEW_COLUMNS"): 0,
        (squares, "MAX_BLOCK"): 0,
    },
}


@pytest.fixture(params=THRESHOLDS)
def storage(request, monkeypatch):
    """Sends a small model down each of the ways that large ones take."""
    for (module, name), value in THRESHOLDS[request.param].items():
        monkeypatch.setattr(module, name, value)
    return request.param
