"""Model to model, each with its way back: epigraphs, R² and the ball lift."""
