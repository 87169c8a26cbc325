"""From the tree to a draft: what each name, bracket, sum and relation means."""
