"""What a page has under its leaderboard, one heading at a time."""
