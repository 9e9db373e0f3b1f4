"""From the results of runs to the state of each promise."""
