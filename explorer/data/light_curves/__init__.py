"""Light curves: reading them, holding them, and measuring how they vary."""
