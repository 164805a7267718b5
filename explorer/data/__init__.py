"""Objects, their columns and attachments, and the readers that make them from files."""
