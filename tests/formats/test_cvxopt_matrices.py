import cvxopt
import numpy as np
import pytest
import scipy.sparse as sp

from qpdsl import QpdslError
from qpdsl.formats import cvxopt_matrices
from qpdsl.formats.cvxopt_matrices import cvxopt_matrix, to_coneqp, to_qp
from tests.solving.forms import form_of

QUIET = {"show_progress": False}


def test_cvxopt_solves_the_keywords_as_they_are():
    form = form_of([[1, -1], [-1, 2]], [-2, -6], [[1, 1], [-1, 2], [2, 1]], [2, 2, 3])
    found = cvxopt.solvers.qp(**to_qp(form), options=QUIET)
    assert list(found["x"]) == pytest.approx([2 / 3, 4 / 3], abs=1e-5)


def test_absent_blocks_do_not_trouble_cvxopt():
    found = cvxopt.solvers.qp(**to_qp(form_of([[2]], [-6])), options=QUIET)
    assert found["x"][0] == pytest.approx(3)


def test_cones_go_to_coneqp_and_are_refused_by_qp():
    disc = form_of(None, [3, 4], [[0, 0], [-1, 0], [0, -1]], [1, 0, 0], cones=(3,))
    found = cvxopt.solvers.coneqp(**to_coneqp(disc), options=QUIET)
    assert found["primal objective"] == pytest.approx(-5)
    with pytest.raises(QpdslError, match="coneqp"):
        to_qp(disc)


def test_a_row_that_bounds_nothing_is_left_out():
    assert list(to_qp(form_of([[2]], [0], [[1], [-1]], [np.inf, -1]))["h"]) == [-1]


@pytest.mark.parametrize("shape", [(0, 3), (5, 3), (700, 3), (3, 700), (600, 600)])
@pytest.mark.parametrize("density", [0, 0.9])
def test_a_sparse_block_keeps_its_entries_and_is_never_built_from_long_columns(
    shape, density, monkeypatch
):
    block, longest, build = sp.random_array(shape, density=density, rng=0), [], cvxopt.spmatrix

    def watched(values, rows, columns, *rest):
        longest.append(np.bincount(np.array(columns, int).ravel()).max(initial=0))
        return build(values, rows, columns, *rest)

    monkeypatch.setattr(cvxopt, "spmatrix", watched)
    made = cvxopt_matrix(block)
    assert (made.size, made.typecode) == (shape, "d")
    assert np.array_equal(np.array(cvxopt.matrix(made)).reshape(shape), block.toarray())
    assert max(longest) <= cvxopt_matrices.ROWS_AT_ONCE


@pytest.mark.parametrize("dtype", [np.float32, bool, int])
def test_any_array_becomes_doubles_in_its_own_layout(dtype):
    array = np.array([[1, 0, 1], [0, 0, 1]], dtype)
    for view in (array, array.T, array[:, ::2]):
        made = cvxopt_matrix(view)
        assert made.typecode == "d"
        assert np.array_equal(np.array(made), view)
