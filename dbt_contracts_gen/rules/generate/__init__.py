"""What `dcg generate` has to say about the files that it writes."""
