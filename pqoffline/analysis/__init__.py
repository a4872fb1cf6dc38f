"""Models and experiments that give measurements their meaning."""
