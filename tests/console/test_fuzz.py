import subprocess
import sys

import pytest


@pytest.mark.long
def test_no_request_drawn_from_the_openapi_document_gets_a_500_or_hangs(site, trained, tmp_path):
    options = {
        "--header": f"Authorization: Bearer {site.keys['admin']}",
        "--checks": "not_a_server_error,response_schema_conformance,content_type_conformance",
        "--mode": "all",
        "--phases": "fuzzing",
        "--max-examples": "12",
        "--seed": "1",
        "--generation-database": "none",
        "--suppress-health-check": "all",
        "--request-timeout": "30",
        "--max-redirects": "0",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"]
    arguments = [f"{name}={value}" for name, value in options.items()]
    run = subprocess.run([*command, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert site.call("GET", "/readyz").is_success
