from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.stores.ids import document_id, qualified, split

NAMES = st.text(" /a#", max_size=5) | st.sampled_from([" a/c", "😀" * 128])


@given(st.sampled_from(["default", "a", "a" * 63]), NAMES)
def test_a_qualified_id_belongs_to_one_tenant_and_fits_opensearch(tenant, name):
    key = qualified(tenant, name)
    assert split(key) == (tenant, name)
    assert split(document_id(key))[0] == tenant
    assert len(document_id(key).encode()) <= 512
