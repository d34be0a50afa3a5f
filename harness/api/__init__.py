"""The public functions. Each joins a job to the view of its result."""
