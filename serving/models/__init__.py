"""Model versions: loading one, caching it on disk, and following the champion."""
