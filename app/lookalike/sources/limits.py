"""How much an import may hold. docs/import-export.md states each of these."""

MAX_SOURCE_BYTES = 8 * 2**30  # of one file, once decompressed
MAX_COMPRESSION_RATIO = 500  # real ads compress about 4 to 1; gzip's ceiling is about 1,000
RATIO_APPLIES_FROM_BYTES = 16 * 2**20
MAX_RECORD_BYTES = 8 * 2**20  # one line, one ad in JSON or XML, one web page
MAX_WORKBOOK_BYTES = 512 * 2**20  # once unzipped
MAX_XML_DEPTH = 64
MAX_COLUMNS = 1000
MAX_LISTED = 1000  # rejections, failures and files that a report lists; all are counted


def in_megabytes(size: int) -> str:
    return f"{size // 2**20:,} MB"
