"""The languages that can be set, and their stop words."""

from functools import cache

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
LANGUAGES = sorted([*STEMMERS, "ja", "ko", "zh"])

# Stop lists hold these, yet in a job ad they name the work.
TRADE_WORDS = frozenset(
    {"c", "r", "it", "go", "ai", "ml", "qa", "ui", "hr", "pr", "bi", "os", "sap", "net"}
)

# Function words only: the usual English lists also hold "front", "back", "system" and "research".
_ENGLISH = """
a about above across after again against all along also although always am among an and another any anyone
anything are aren around as at be because been before being below between both but by can cannot could couldn
did didn do does doesn doing don down during each eg either else etc even ever every few for from further had
hadn has hasn have haven having he her here hers herself him himself his how however i ie if in into is isn its
itself just ll many may me might more most much must my myself neither no nor not now of off often on once only
onto or other others our ours ourselves out over own per please rather re same shall she should shouldn since so
some someone something such than that the their theirs them themselves then there therefore these they this those
though through throughout thus to too toward towards under unless until up upon us ve very via was wasn we were
weren what whatever when where whether which while whilst who whom whose why will with within without won would
wouldn yet you your yours yourself yourselves
"""


@cache
def stop_words_of(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH.split())
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords("no" if language == "nb" else language)) - TRADE_WORDS
