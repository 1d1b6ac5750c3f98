"""A seeded random user. SCOREVIZ_ACTIONS=8000 makes it a long run, which also watches memory."""

import os

import pytest

from helpers.random_use.census import census
from helpers.random_use.expected import assert_consistent
from helpers.random_use.user import User

LONG_RUN = int(os.environ.get("SCOREVIZ_ACTIONS", "0"))
SEED = int(os.environ.get("SCOREVIZ_SEED", "0"))
QUICK_RUN = 50  # actions, from each workspace
CENSUSES = 8


def use(user, actions):
    """pytest-qt fails the test if any slot raises."""
    try:
        while actions > 0:
            actions -= user.take_turn()
            assert_consistent(user.app, user.folder)
    except Exception as error:
        error.add_note("\n".join([*map(str, user.trail), user.window.workspace.command()]))
        raise


@pytest.mark.parametrize("tab", range(4))
def test_a_random_user(app, tmp_path, monkeypatch, tab):
    monkeypatch.setattr("scoreviz.gui.store._GESTURE_GAP", 1e3)  # or time would group undo
    app.window.tabs.show_at(tab)
    use(User(app, tmp_path, f"{SEED} {tab}", racing=False), QUICK_RUN)


@pytest.mark.skipif(not LONG_RUN, reason="set SCOREVIZ_ACTIONS")
def test_a_long_run(app, tmp_path):
    user, counts = User(app, tmp_path, SEED, racing=True), []
    for part in range(1, CENSUSES + 1):
        use(user, LONG_RUN // CENSUSES)
        counts.append(census(app.window))
        print(part * LONG_RUN // CENSUSES, counts[-1], flush=True)
    # Caches, and controls that are made on first use, have filled by half way.
    assert counts[-1].resident_mb < 1.05 * max(each.resident_mb for each in counts[: CENSUSES // 2])
