"""The functions that exported Python may call. A module gets only those that it does."""

HELPERS = {
    "as_array": '''
def as_array(name, value, ndim):
    """An array of doubles. One row or column serves as a vector, and a vector as one column."""
    array = np.asarray(value.toarray() if sp.issparse(value) else value, dtype=float)
    if ndim == 1:
        array = np.atleast_1d(array.squeeze())
    elif array.ndim < 2:
        array = array.reshape(-1, 1)
    if array.ndim != ndim:
        raise ValueError(f"{name} has shape {np.shape(value)}, and should have {ndim} axes")
    return array
''',
    "as_rows": '''
def as_rows(name, value, sides):
    """The matrix of some constraints. A vector is one row, unless their sides have several."""
    is_row = np.ndim(value) == 1 and all(np.prod(np.shape(side)) == 1 for side in sides)
    return as_array(name, np.atleast_2d(value) if is_row else value, ndim=2)
''',
    "of_shape": '''
def of_shape(name, array, *shape):
    """The array, if it has the shape. A number stands for a vector of that number."""
    if array.shape == (1,):
        return np.full(shape, array[0])
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, and should have {shape}")
    return array
''',
    "whole": '''
def whole(value):
    """A size or a limit, as an integer."""
    if np.any(np.abs(value - np.rint(value)) > 1e-9):
        raise ValueError(f"a size or a limit is not a whole number: {value}")
    return np.rint(value).astype(int)
''',
    "position": '''
def position(value, size):
    """Positions along an axis, as integers. A negative one would count from the end."""
    if np.any((value < 0) | (value >= size) | (np.abs(value - np.rint(value)) > 1e-9)):
        raise ValueError("a subscript is out of range or not whole; subscripts of data start at 1")
    return np.rint(value).astype(int)
''',
    "require_nonnegative": """
def require_nonnegative(value, message):
    if np.any(value < 0):
        raise ValueError(message)
""",
    "extend": '''
def extend(indices, first, last, step):
    """Each point of some indices, with every value of one more from first to last."""
    first, last, _ = np.broadcast_arrays(first, last, indices[0])
    counts = np.maximum((last - first) // step + 1, 0)
    parent = np.repeat(np.arange(len(counts)), counts)
    steps = np.arange(len(parent)) - (np.cumsum(counts) - counts)[parent]
    return [*(index[parent] for index in indices), first[parent] + step * steps]
''',
    "keep": '''
def keep(indices, condition):
    """The points at which a condition holds."""
    return [index[np.broadcast_to(condition, index.shape)] for index in indices]
''',
    "place": '''
def place(shape, rows, columns, values):
    """A sparse matrix from its entries. Those in one place are added."""
    rows, columns, values = np.broadcast_arrays(np.atleast_1d(rows), columns, values)
    return sp.csr_array((values.astype(float), (rows, columns)), shape=shape)
''',
    "accumulate": '''
def accumulate(size, rows, values):
    """A vector from its entries. Those in one place are added."""
    rows, values = np.broadcast_arrays(np.atleast_1d(rows), values)
    return np.bincount(rows, values, size).astype(float)
''',
    "blocks": '''
def blocks(heights, widths, rows):
    """A matrix from rows of blocks. A number, a row or a column is repeated to fill its block."""

    def filled(block, shape):
        if np.isscalar(block) and block == 0:
            return sp.coo_array(shape)
        return block if sp.issparse(block) else np.broadcast_to(block, shape)

    rows = [[filled(b, (h, w)) for b, w in zip(row, widths)] for row, h in zip(rows, heights)]
    if not any(sp.issparse(block) for row in rows for block in row):
        return np.block(rows).astype(float)
    return sp.block_array([[sp.coo_array(b) for b in row] for row in rows], dtype=float).tocsr()
''',
    "stack": '''
def stack(lengths, parts):
    """A vector from its parts. A number is repeated to fill its part."""
    return np.concatenate([np.broadcast_to(*pair) for pair in zip(parts, lengths)], dtype=float)
''',
    "solve_qp": """
def solve_qp(P, q, G, h, A, b):
    def converted(block):
        if not sp.issparse(block):
            return cvxopt.matrix(np.array(block, dtype=float))
        block = block.tocoo()
        entries = block.data.tolist(), block.row.tolist(), block.col.tolist()
        return cvxopt.spmatrix(*entries, block.shape, "d")

    # An infinite bound bounds nothing, and cvxopt raises on it.
    finite = h != np.inf
    G = G.tocsr() if sp.issparse(G) else G
    return cvxopt.solvers.qp(*map(converted, (P, q, G[finite], h[finite], A, b)))
""",
}
