"""The HTTP API."""

import uvicorn

from talentloop.infra.settings import Settings
from talentloop.serving.api.app import create_app


def run(settings: Settings) -> None:
    """Serves until SIGTERM."""
    uvicorn.run(
        create_app(settings),
        host=settings.api.host,
        port=settings.api.port,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
