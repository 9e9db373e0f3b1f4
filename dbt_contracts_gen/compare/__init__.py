"""Two pictures to the changes between them: facts, with no judgement. No I/O."""
