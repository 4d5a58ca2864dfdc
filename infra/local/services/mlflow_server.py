"""MLflow's server behind a password, in one process. Its argument is the port; it runs in its data folder.

MLflow's own basic authentication keeps a second database and hashes slowly at every request, and workers poll.
"""

import base64
import os
import secrets
import sys
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_STORE = "sqlite:///mlflow.db"
_ARTIFACTS = "mlflow-artifacts:/"


def guarded(app: ASGIApp, login: bytes) -> ASGIApp:
    """`login` is `user:password`."""
    expected = b"Basic " + base64.b64encode(login)
    refusal = PlainTextResponse(
        "`talentloop status --json` gives this server's URL with its password.",
        401,
        {"WWW-Authenticate": 'Basic realm="MLflow"'},
    )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        admitted = scope["type"] == "lifespan" or secrets.compare_digest(
            Headers(scope=scope).get("authorization", "").encode("latin-1"), expected
        )
        await (app if admitted else refusal)(scope, receive, send)

    return guard


def _mlflow() -> ASGIApp:
    """As `mlflow server --backend-store-uri ... --artifacts-destination artifacts` sets it up."""
    # Its job runners would take nine more processes and a gigabyte.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ |= {
        "_MLFLOW_SERVER_FILE_STORE": _STORE,
        "_MLFLOW_SERVER_REGISTRY_STORE": _STORE,
        "_MLFLOW_SERVER_ARTIFACT_ROOT": _ARTIFACTS,
        "_MLFLOW_SERVER_SERVE_ARTIFACTS": "true",
        "_MLFLOW_SERVER_ARTIFACT_DESTINATION": "artifacts",
    }
    from mlflow.server.fastapi_app import create_fastapi_app
    from mlflow.server.handlers import initialize_backend_stores

    initialize_backend_stores(_STORE, _STORE, _ARTIFACTS)
    app: ASGIApp = create_fastapi_app()
    return app


if __name__ == "__main__":
    server = guarded(_mlflow(), Path("../login").read_bytes())
    uvicorn.run(server, host="127.0.0.1", port=int(sys.argv[1]), access_log=False, ws="none")
