import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.contour import ContourSet
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qpdsl import svm
from tests.svm.primals import C_SVM, RBF, SIGNS, TARGETS, F, X

PLANE = X[:, :2] * [100, 1] + [500, 0]


def lines(axes):
    """The points along each level's line."""
    drawn = [each for each in axes.collections if isinstance(each, ContourSet) and not each.filled]
    return {
        k: path.vertices for s in drawn for k, path in zip(s.levels, s.get_paths(), strict=True)
    }


def rings(axes):
    (found,) = (each for each in axes.collections if each.get_label().startswith("support"))
    assert isinstance(found, PathCollection)
    return np.asarray(found.get_offsets())


@pytest.mark.parametrize(
    "machine", [svm.SVC(C=5), svm.MachineClassifier(C_SVM + RBF + F)], ids=type
)
def test_boundary_margins_and_support_vectors_are_in_the_units_of_the_data(machine):
    model = make_pipeline(StandardScaler(), machine).fit(PLANE, SIGNS)
    axes = svm.plot(model, PLANE, SIGNS).axes[0]
    assert set(lines(axes)) == {-1, 0, 1}
    for level, points in lines(axes).items():
        assert model.decision_function(points) == pytest.approx(level, abs=0.01)
    assert rings(axes) == pytest.approx(PLANE[machine.support_])


def test_a_ball_is_drawn_whole():
    flat = X[:, :2] * [1, 0.6]
    model = svm.SVDD(C=1, kernel="linear").fit(flat)
    circle = lines(svm.plot(model, flat).axes[0])[0]
    assert np.ptp(circle, axis=0) == pytest.approx([2 * model.radius_] * 2, rel=0.01)


def test_a_regression_on_one_feature_has_its_tube_and_its_support_vectors_targets():
    model = svm.SVR(epsilon=0.4).fit(X[:, :1], TARGETS)
    axes = svm.plot(model, X[:, :1], TARGETS).axes[0]
    walls = axes.collections[0].get_paths()[0].vertices
    assert np.abs(walls[:, 1] - model.predict(walls[:, :1])) == pytest.approx(0.4)
    assert rings(axes) == pytest.approx(np.c_[X[:, 0], TARGETS][model.support_])


def test_each_region_of_a_vote_has_its_winner():
    y = np.array(["c", "a", "b"])[np.digitize(TARGETS, [-0.5, 0.5])]
    model = svm.SVC().fit(X[:, :2], y)
    (image,) = svm.plot(model).axes[0].images
    left, right, bottom, top = image.get_extent()
    corners = model.predict([[left, bottom], [right, bottom], [left, top], [right, top]])
    assert list(model.classes_[image.get_array()[[0, 0, -1, -1], [0, -1, 0, -1]]]) == list(corners)
