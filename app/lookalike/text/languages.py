"""The languages that can be set, and their stop words."""

from functools import cache

from lookalike.text.function_words import FUNCTION_WORDS

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish",
    "de": "german", "el": "greek", "en": "english", "eo": "esperanto",
    "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian",
    "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "st": "sesotho", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
LANGUAGES = sorted([*STEMMERS, "ja", "ko", "zh"])


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Function words only, so that no word that names work is lost. Some languages have none."""
    return frozenset(FUNCTION_WORDS.get("no" if language == "nb" else language, "").split())
