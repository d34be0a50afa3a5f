"""Sharing results: submissions, the Hugging Face Hub, and a leaderboard."""
