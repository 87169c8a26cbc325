"""Pictures, as matplotlib figures."""

from qpdsl.extras import require

require("plot")
