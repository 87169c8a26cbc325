import numpy as np
import pandas as pd
import pytest

import qpdsl

C3, C2 = {"c": [1, 2, 3]}, {"c": [1, 2]}
CHAIN = ", ".join(f"a{k + 1} = a{k} + a{k}" for k in range(40))

REFUSED = {
    "a parameter after a denominator": ("min 1/2n x^2", {"n": 5}),
    "an exponent or a symbol": ("min e1^2 s.t. 2e1 >= 4", {}),
    "two bounds run together": ("min x1 + x2 s.t. x1 >= 0 x2 >= 0", {}),
    "two rows run together": ("min x1 + x2 s.t. x1 + x2 <= 2 -x1 + 2x2 <= 2", {}),
    "a row and a list run together": ("min x1 + x2 s.t. x1 + x2 = 1 x1, x2 >= 0", {}),
    "a chain both ways": ("min x s.t. 1 <= x >= 2", {}),
    "a lost relation": ("min x1 + x2 s.t. 3x1 + 7x2 21", {}),
    "a lost relation in a list": ("min x + y s.t. x + y, y >= 0", {}),
    "a number after a bracket": ("min (x - 1)2", {}),
    "a strict inequality": ("min x s.t. x > 1", {}),
    "not equal": ("min x + y s.t. x != y", {}),
    "or": ("min x s.t. x <= 1 or x >= 2", {}),
    "a condition on a variable": ("min x + y s.t. x >= 1 if y >= 2", {}),
    "an implication": ("min x + y s.t. x >= 1 => y >= 2", {}),
    "a variable counted like an index": ("min x^2 s.t. x = 0, 1, 2, …", {}),
    "a set that is only named": ("min c'x s.t. x ∈ S", C3),
    "a set beside a range": ("min Σ_{i ∈ J} c_i x_i + Σ_{i=1}^n x_i^2", C3),
    "a range that lost its bar": ("min c'x s.t. x_j >= 0, j = 1,3", C3),
    "two subscripts or two variables": ("min x_1 + x_2 s.t. x_{1,2} >= 0", {}),
    "a sum or the covariance": ("min w'Σw s.t. Σw = 1", {"Sigma": np.eye(2)}),
    "a row or a product with ones": ("min ‖U - M‖_F^2 s.t. U1 = 1", {"M": np.eye(2)}),
    "a bound forgotten twice": ("max x + y s.t. x <= C, y <= C", {}),
    "a forgotten centre": ("min c'x s.t. ‖x - x0‖ <= 1", C3),
    "units": ("max x + y s.t. x + y <= 4 kg; x - y >= 2 kg", {}),
    "a run of unlike constraints": ("min c'x s.t. x_1 >= 0, …, x_n <= 0", C3),
    "a power of a power": ("min 2^3^2 x", {}),
    "a label or a factor after a transpose": ("min x s.t. x <= c' (2c)", C3),
    "sums too deep": ("min " + " ".join(f"Σ_{{i{k}=1}}^1" for k in range(60)) + " x", {}),
    "a ratio": ("min x^2 + y^2 s.t. x : y = 2 : 1", {}),
    "for all values of a number": ("min x^2 + y^2 s.t. x + t y >= 1 for all t ∈ [0, 1]", {}),
    "a mixed number": ("min 2\\frac{1}{2} x", {}),
    "neighbours": ("min Σ_{i~j} c_i x_j", C3),
    "a set by a condition": ("min Σ_{i ∈ P} c_i x_i where P = {i : c_i > 1}", C3),
    "integer": ("min x s.t. x >= 0 and integer", {}),
    "binary": ("min x s.t. x ∈ {0, 1}", {}),
    "a cube": ("min x^3", {}),
    "a cubic product": ("min_{x,y} x^2 y", {}),
    "division by a variable": ("min 1/x", {}),
    "a function of a variable": ("min sin x", {}),
    "an unknown function": ("min huber(x)", {}),
    "an unknown norm": ("min ||x - c||_3", C3),
    "a norm of a matrix": ("min ||X - M||_2", {"M": [[1, 2], [3, 4]]}),
    "a vector objective": ("min x - c", C3),
    "a free index in the objective": ("min sum_i c_i x_i x_j", C3),
    "a lost subscript": ("min sum_i c_i xi", C3),
    "the square of a sum call": ("min sum(x_i - c_i)^2", C3),
    "a prime on a scalar": ("min x^2 + x'", {}),
    "two vectors side by side": ("min c'x s.t. c * x <= c", C3),
    "t1 beside t": ("min t s.t. c <= t1", C3),
    "an unclear ellipsis": ("min x_1 + x_2 + x_4 + … + x_9", {}),
    "an uneven range": ("min sum_i c_i x_i s.t. x_i >= 0, i = 1, 2, 4, …, 9", C3),
    "out of range": ("min sum_{i=1}^3 c_{i+1} x_i", C3),
    "data from zero": ("min sum_{i=0}^2 c_i x_i", C3),
    "too many subscripts": ("min sum_{i,j} c_ij x_i", C3),
    "shapes that disagree": ("min c'x s.t. x <= d", {**C3, "d": [1, 2]}),
    "lengths that disagree": ("min sum_i c_i x_i s.t. x_i <= d_i", {**C3, "d": [1, 2]}),
    "a size that disagrees": ("min sum_{i=1}^n c_i x_i", {**C3, "n": 2}),
    "a size from other data": ("min sum_{i=1}^n c_i x_i s.t. x_i <= d_i", {**C2, "d": [1, 2, 3]}),
    "a size that nothing gives": ("min sum_{i=1}^n x_i^2", {}),
    "a range that nothing gives": ("min sum_i x_i^2", {}),
    "a vector of no size": ("min ||x||^2", {}),
    "a forgotten parameter": ("min x^2 s.t. 0 <= x <= C", {}),
    "a forgotten start": ("min sum_{k=0}^2 x_k^2 s.t. x_0 = x0", {}),
    "a forgotten set beside a whole vector": ("min x'x + c'x s.t. Σ_{i ∈ J} x_i >= 1", C3),
    "a forgotten set before a bare sum": ("min Σ_{i ∈ J} x_i + Σ_i c_i x_i^2", C3),
    "an equality on a misspelt variable": ("min_x x^2 s.t. X = 1", {}),
    "a forgotten set": ("min sum_i c_i x_i s.t. sum_{i in S} x_i <= 1", C3),
    "missing values": ("min_x c'x s.t. Ax <= b", {}),
    "a flattened square": ("min f(x1, x2) = x12 + x2", {}),
    "a feature map without a kernel": ("min_w w'w s.t. w'φ(x_i) >= 1", {"x": [[1], [2]]}),
    "a near miss": ("min w'Σw", {"sigma": [[1, 0], [0, 1]]}),
    "a variable with a value": ("min_x x^2", {"x": 1}),
    "no variables": ("min x^2", {"x": 1}),
    "a value that is no data": ("min c x", {"c": object()}),
    "text as numbers": ("min c'x", {"c": ["a", "b"]}),
    "a gap in the data": ("min c'x", {"c": [1, np.nan]}),
    "a false assumption": ("min C x^2 where C > 0", {"C": -1}),
    "labels that do not match": (
        "min c'x s.t. x <= d",
        {"c": {"a": 1, "b": 2}, "d": {"a": 1, "z": 2}},
    ),
    "a repeated label": (
        "min c'x s.t. x <= d",
        {"c": pd.Series([1, 2], ["a", "a"]), "d": {"a": 1, "b": 2}},
    ),
    "unlabelled among two orders": (
        "min c'x s.t. l <= x <= u",
        {"c": {"a": 1, "b": 2}, "u": {"b": 1, "a": 2}, "l": [0, 1]},
    ),
    "an unknown label": ('min c\'x s.t. x["z"] <= 1', {"c": {"a": 1, "b": 2}}),
    "a circular definition": ("min (x - a)^2 where a = 2b, b = a/2", {}),
    "a recursive function": ("min f(2) x where f(u) = f(u - 1)", {}),
    "a definition given twice": ("min a x where a = 1, a = 2", {}),
    "definitions too deep": (f"min a40 x where a0 = 1, {CHAIN}", {}),
    "a ragged matrix": ("min x'Mx where M = [1 2; 3]", {}),
    "division by zero": ("min x/0", {}),
    "infinity in a sum": ("min x + inf", {}),
}


@pytest.mark.parametrize("name", REFUSED)
def test_message(name, snapshot):
    text, data = REFUSED[name]
    with pytest.raises(qpdsl.QpdslError) as raised:
        qpdsl.parse(text, **data).standard_form()
    assert raised.value.line == 1
    assert str(raised.value) == snapshot
