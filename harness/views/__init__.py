"""One function for each kind of result, from its record to a document."""
