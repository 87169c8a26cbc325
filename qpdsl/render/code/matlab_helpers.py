"""The local functions that exported MATLAB may call. A file gets only those that it does."""

HELPERS = {
    "as_array": """
function array = as_array(name, value, axes)
    % A full array of doubles. A vector is a column.
    array = double(full(value));
    if ndims(array) > max(axes, 2) || (axes == 1 && min(size(array)) > 1)
        error('%s has size %s, and should have %d axes', name, mat2str(size(array)), axes);
    end
    if axes == 1
        array = array(:);
    end
end
""",
    "as_scalar": """
function value = as_scalar(value)
    validateattributes(value, {'numeric'}, {'scalar', 'real'});
    value = double(value);
end
""",
    "of_shape": """
function array = of_shape(name, array, shape)
    % The array, if it has the shape. A number stands for a vector of that number.
    if isscalar(array) && isscalar(shape)
        array = repmat(array, shape, 1);
    elseif ~isequal(size(array, 1:numel(shape)), shape)
        error('%s has size %s, and should have %s', name, mat2str(size(array)), mat2str(shape));
    end
end
""",
    "whole": """
function rounded = whole(value)
    rounded = round(double(value));
    if any(abs(value(:) - rounded(:)) > 1e-9)
        error('a size or a limit is not a whole number');
    end
end
""",
    "position": """
function rounded = position(value, count)
    rounded = round(value);
    if any(rounded(:) < 1 | rounded(:) > count | abs(value(:) - rounded(:)) > 1e-9)
        error('a subscript is out of range or not whole; subscripts of data start at 1');
    end
end
""",
    "require_nonnegative": """
function require_nonnegative(value, message)
    if any(value(:) < 0)
        error('%s', message);
    end
end
""",
    "at": """
function values = at(array, varargin)
    % The entries at some arrays of subscripts, which expand to one size.
    index = 1;
    stride = 1;
    for k = 1:numel(varargin)
        index = index + (varargin{k} - 1) * stride;
        stride = stride * size(array, k);
    end
    values = reshape(array(index), size(index));
end
""",
    "where": """
function values = where(condition, values, other)
    blank = zeros(size(condition + values));
    values = values + blank;
    values(~(condition + blank)) = other;
end
""",
    "squared_distances": """
function distances = squared_distances(u, v)
    % Between each row of u and each row of v. Centring keeps the digits that cancelling would lose.
    centre = mean(u, 1);
    u = u - centre;
    v = v - centre;
    distances = max(sum(u .^ 2, 2) + sum(v .^ 2, 2)' - 2 * (u * v'), 0);
end
""",
    "extend": """
function varargout = extend(indices, first, last, step)
    % Each point of some indices, with every value of one more from first to last.
    first = first + zeros(size(indices{1}));
    counts = max(floor((last - first) / step) + 1, 0);
    parent = reshape(repelem([(1:numel(counts))'; 0], [counts; 0]), [], 1);
    before = cumsum(counts) - counts;
    added = first(parent, :) + step * ((0:numel(parent) - 1)' - before(parent, :));
    varargout = [cellfun(@(index) index(parent, :), indices, 'UniformOutput', false), {added}];
end
""",
    "keep": """
function varargout = keep(indices, condition)
    % The points at which a condition holds.
    chosen = condition & true(size(indices{1}));
    varargout = cellfun(@(index) index(chosen, :), indices, 'UniformOutput', false);
end
""",
    "place": """
function matrix = place(shape, rows, columns, values)
    % A sparse matrix from its entries. Those in one place are added.
    % Given one position and many values, Octave's sparse drops them, so all are expanded.
    blank = zeros(size(rows + columns + values));
    matrix = sparse(rows + blank, columns + blank, values + blank, shape(1), shape(2));
end
""",
    "accumulate": """
function vector = accumulate(count, rows, values)
    % A vector from its entries. Those in one place are added.
    blank = zeros(size(rows + values));
    vector = accumarray(rows + blank, values + blank, [count, 1]);
end
""",
    "blocks": """
function matrix = blocks(heights, widths, cells)
    % A matrix from its blocks. A number, a row or a column is repeated to fill its block.
    for r = 1:numel(heights)
        for c = 1:numel(widths)
            if isequal(cells{r, c}, 0)
                cells{r, c} = sparse(heights(r), widths(c));
            elseif ~isequal(size(cells{r, c}), [heights(r), widths(c)])
                cells{r, c} = full(cells{r, c}) + zeros(heights(r), widths(c));
            end
        end
        cells{r, 1} = horzcat(cells{r, :});
    end
    matrix = vertcat(cells{:, 1});
end
""",
    "stacked": """
function vector = stacked(lengths, parts)
    % A vector from its parts. A number is repeated to fill its part.
    for k = 1:numel(parts)
        parts{k} = parts{k} + zeros(lengths(k), 1);
    end
    vector = vertcat(parts{:});
end
""",
}
