import platform

import psutil
import pytest

from lookalike.paging import release_freed


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it concerns GNU's allocator")
def test_memory_that_was_freed_between_blocks_in_use_goes_back_to_the_system():
    blocks = [b"x" * size for size in [100_000] * 1000]
    blocks = blocks[9::10]
    before = psutil.Process().memory_info().rss
    release_freed()
    assert before - psutil.Process().memory_info().rss > 50_000_000
