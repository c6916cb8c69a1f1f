import os
import sys

import pytest
from joblib import parallel_config

from lookalike.errors import Unavailable
from lookalike.runtime.readers import sharing_work


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks helpers")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_helper_takes_the_work_that_comes_while_this_process_is_busy():
    with parallel_config("threading", n_jobs=2), sharing_work() as call:
        assert call(os.getpid) == os.getpid()
        helper = call(lambda: call(os.getpid))
        assert helper != os.getpid()
        with pytest.raises(ValueError, match="invalid literal"):
            call(lambda: call(int, "x"))
        with pytest.raises(Unavailable, match="killed"):
            call(lambda: call(os._exit, 1))
    with pytest.raises(ProcessLookupError):
        os.kill(helper, 0)
