"""Any sequence of faults, signals and resumes keeps the limits. `./dev bench mishaps` runs 1,000."""

import pytest
from mishaps import endure


@pytest.mark.parametrize("seed", range(10))
def test_no_limit_is_broken_and_it_ends_parked_or_says_why_not(seed):
    endure(seed)
