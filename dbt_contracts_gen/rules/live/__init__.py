"""What `dcg test` finds in the data on a server."""
