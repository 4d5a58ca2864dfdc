import os

from talentloop.serving.text.own_encoder import SHIPPED
from talentloop.serving.text.runtime import session


def test_a_session_reports_to_nobody_and_never_spins():
    loaded = session((SHIPPED / "model.onnx").read_bytes(), threads=2)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    assert "AzureExecutionProvider" not in loaded.get_providers()
    assert loaded.get_session_options().get_session_config_entry("session.intra_op.allow_spinning") == "0"
