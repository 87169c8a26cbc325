"""The Lagrange dual in symbols: Lagrangian, stationarity and elimination, each step recorded."""
