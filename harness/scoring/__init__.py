"""From a run, a submission or a table to a score file."""
