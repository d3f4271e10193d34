import json

import pytest

from benchmarks.tool_calls import is_right

EXPECTED = [{"f": {"city": ["New York"], "days": [3, ""]}}, {"f": {"city": ["Oslo"], "near": [{"km": [1.0]}]}}]
OSLO = {"city": "oslo", "near": {"km": 1}}


@pytest.mark.parametrize(
    ("arguments", "right"),
    [
        ([OSLO, {"city": "new-york"}], True),
        ([{"city": "New York", "days": 3}, OSLO], True),
        ([{"city": "New York", "days": 4}, OSLO], False),
        ([{"city": "New York", "extra": 1}, OSLO], False),
        ([{"days": 3}, OSLO], False),
        ([OSLO, OSLO], False),
        ([OSLO], False),
    ],
)
def test_calls_are_right_when_they_pair_off_with_accepted_values(arguments, right):
    assert is_right([{"name": "f", "arguments": json.dumps(one)} for one in arguments], EXPECTED) is right
