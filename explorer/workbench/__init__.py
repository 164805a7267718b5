"""One person's state: data, selection, results, running jobs and labels."""
