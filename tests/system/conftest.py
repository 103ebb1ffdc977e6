import re

import pytest
from harness import Daemon


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """hpstrain's data cache, apart from the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def no_sanitizer_reports(tmp_path_factory, monkeypatch):
    """A daemon's or a supervisor's report would otherwise go unseen."""
    folder = tmp_path_factory.mktemp("sanitizers")
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        monkeypatch.setenv(name, f"log_path={folder}/report:print_stacktrace=1")
    yield
    said = "".join(report.read_text() for report in folder.iterdir())
    # The leak checker also grumbles here when a test kills a process that is being checked.
    assert not re.search(r"(ERROR|WARNING): \w+Sanitizer|runtime error", said), said


@pytest.fixture
def stopped(tmp_path, no_sanitizer_reports):
    """A daemon that the test starts itself."""
    daemon = Daemon(tmp_path)
    yield daemon
    daemon.close()


@pytest.fixture
def hps(stopped):
    """A started daemon with two cpus and no GPU."""
    return stopped.start()
