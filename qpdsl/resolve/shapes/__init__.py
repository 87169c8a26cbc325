"""From a draft and its data to a model: ranks, axes, labels, sizes and limits."""
