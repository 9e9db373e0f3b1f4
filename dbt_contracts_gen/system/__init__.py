"""Everything outside the process: files, git, other programs and HTTP."""
