"""Files that people have, one format a file. Each finds its passages, and leaves all the rest as it was."""
