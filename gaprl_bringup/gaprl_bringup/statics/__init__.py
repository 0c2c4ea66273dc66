"""What a bag published once, for a player that starts part-way in."""
