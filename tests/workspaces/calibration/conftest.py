import json

import pytest


@pytest.fixture
def check(run, tmp_path):
    """Checks a file with this content, and gives the JSON or the one line of a refusal."""

    def check(content, *flags, name="scores.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        code, out, errors = run("check", tmp_path / name, "--json", *flags)
        assert code == 0 or (code, errors.count("\n")) == (2, 1)
        return errors if code else json.loads(out)

    return check
