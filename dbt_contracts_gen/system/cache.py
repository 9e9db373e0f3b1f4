"""Where results are kept between runs."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("DCG_CACHE_DIR"):
        return Path(chosen)
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or usual
    return Path(os.path.expanduser(home), "dbt-contracts-gen")
