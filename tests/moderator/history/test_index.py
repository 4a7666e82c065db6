import subprocess
import sys

import pytest

from tests.support.processes import Moot
from tests.support.services import postgresql_server

SEARCHES = """
from moderator.cli.startup import set_up
set_up()
from django.db import connection, transaction
from moderator.history.index import index
from moot.search import Query

for entry in range(1, 21):
    index().put(entry, ["tram", f"stop{entry}x"])
with transaction.atomic(), connection.cursor() as cursor:
    cursor.execute("ANALYZE history_words")
    for words in ("tram stop7x", "bus"):
        found = index().having(Query(words).lookups)
        cursor.execute(found.sql, found.params)
        print(cursor.fetchall())
    cursor.execute("SELECT pg_stat_get_xact_tuples_returned('history_words_gin'::regclass) > 0")
    print(cursor.fetchone())
"""


@pytest.mark.slow
def test_postgresql_searches_by_the_index_though_the_table_looks_small(tmp_path):
    with postgresql_server() as url, Moot(tmp_path, DATABASE_URL=url) as moot:
        printed = subprocess.check_output([sys.executable, "-c", SEARCHES], env=moot.environment)
    assert printed.split() == [b"[(7,)]", b"[]", b"(True,)"]
