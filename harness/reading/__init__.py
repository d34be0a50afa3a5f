"""From runs, submissions and tables to replies, and from replies to outcomes."""
