import pytest

from lookalike.text.languages import LANGUAGES, stop_words_of

WORK = {
    "cs": "design práce strana zprávy",
    "de": "recht waren bau arbeit zeit",
    "es": "trabajo empleo estado cuenta general",
    "fr": "son or avions bois personnel",
    "it": "lavoro stato casa",
    "nl": "haar werk zorg weg",
    "pt": "obra trabalho sistema apoio",
    "ru": "работа дело мир",
    "tr": "iş kaynak",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_stop_words_and_none_names_work(language):
    words = stop_words_of(language)
    assert len(words) > 25
    assert all(word == word.lower() for word in words)
    assert words.isdisjoint(["c", "r", "it", "go", "ai", "ml", "qa", "ui", "hr", "bi", "os", "net"])
    assert words.isdisjoint(WORK.get(language, "").split())


def test_function_words_are_stop_words():
    assert {"para", "que"} <= stop_words_of("es")
    assert {"pour", "vous"} <= stop_words_of("fr")
    assert stop_words_of("am") == frozenset()
