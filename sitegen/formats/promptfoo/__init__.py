"""Reading what promptfoo writes: its results, and its lists of tests. Nothing in them is executed."""
