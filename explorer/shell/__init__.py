"""The page: header, navigation, inspector, and who is visiting."""
