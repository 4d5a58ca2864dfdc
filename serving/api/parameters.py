"""What several routes take in their address."""

from typing import Annotated

from fastapi import Path, Query

from talentloop.schemas import limits

PathId = Annotated[str, Path(min_length=1, max_length=limits.ID_CHARACTERS)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]
