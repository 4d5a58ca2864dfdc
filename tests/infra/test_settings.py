import json

import pytest

from talentloop.infra.settings import ADDRESSES_FILE, load_settings
from talentloop.schemas.errors import InvalidInput


def test_flags_win_over_variables_over_the_file_over_the_local_deployment(tmp_path):
    depths = {"retrieve": 1, "fused": 1, "l2": 1, "queue": 1}
    (tmp_path / ADDRESSES_FILE).write_text(json.dumps({"funnel": depths}))
    (tmp_path / "talentloop.toml").write_text("[funnel]\nfused = 2\nl2 = 2\nqueue = 2\n")
    variables = {
        "TALENTLOOP_HOME": str(tmp_path),
        "TALENTLOOP_FUNNEL_L2": "3",
        "TALENTLOOP_FUNNEL_QUEUE": "3",
    }
    funnel = load_settings({"funnel.queue": "4"}, variables).funnel
    assert [getattr(funnel, name) for name in depths] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("flags", "variables", "named"),
    [
        ({"funnel.l3": "1"}, {}, "funnel.l3"),
        ({}, {"TALENTLOOP_KAFKA_SERVER": "x"}, "TALENTLOOP_KAFKA_SERVER"),
        ({"funnel.retrieve": "10001"}, {}, "funnel.retrieve"),
        ({"config": "absent.toml"}, {}, "absent.toml"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, flags, variables, named):
    with pytest.raises(InvalidInput, match=named):
        load_settings({"home": tmp_path, **flags}, variables)


def test_a_homes_password_never_goes_to_a_server_that_the_user_names(tmp_path):
    (tmp_path / "addresses.json").write_text(
        '{"opensearch": {"url": "http://127.0.0.1:1", "password": "own"}}'
    )
    assert load_settings({"home": tmp_path}, {}).opensearch.password.get_secret_value() == "own"
    assert (
        load_settings({"home": tmp_path, "opensearch.url": "http://127.0.0.1:2"}, {}).opensearch.password
        is None
    )
