"""The leaderboards: known losses' shipped scores, and a user's loss placed among them."""
