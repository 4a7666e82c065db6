from collections import Counter

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core.session import Session
from tests.moot.test_archive import SAVED
from tests.support.table import Table


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
@pytest.mark.parametrize("hook", ["describe", "view"])
def test_no_feature_hides_another_s_field(path, hook):
    state = archive.restore(path.read_bytes(), now=Table().now).state
    features = [f for f in ENGINE.features(state) if not isinstance(f, Session)]  # It has defaults.
    given = Counter(key for feature in features for key in getattr(feature, hook)(state))
    assert [key for key, count in given.items() if count > 1] == []
