"""The first, rough cut of texts: runs of non-blanks, numbered.

This is many times quicker than a pattern for words, which then runs once per distinct piece.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_BLANKS = b',;()[]{}<>*"!|'
_FOLD = bytes.maketrans(_BLANKS + bytes(range(65, 91)), b" " * len(_BLANKS) + bytes(range(97, 123)))


def split_on_blanks(
    texts: Sequence[str],
) -> tuple[list[bytes], NDArray[np.int32], NDArray[np.int32]]:
    """The distinct pieces (UTF-8, ASCII in lower case), each use's piece, each text's first use."""
    import pyarrow as arrow  # a worker that only answers queries by id is spared its memory
    import pyarrow.compute

    folded = [text.encode(errors="replace").translate(_FOLD) for text in texts]
    split = arrow.compute.ascii_split_whitespace(
        arrow.array(folded, arrow.binary()).view(arrow.string())
    )
    numbered = split.values.dictionary_encode()
    return (
        numbered.dictionary.view(arrow.binary()).to_pylist(),
        numbered.indices.to_numpy(),
        split.offsets.to_numpy(),
    )
