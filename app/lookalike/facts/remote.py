"""Whether the work is done from anywhere."""

import re
from functools import lru_cache

from lookalike.documents import Document
from lookalike.facts.location import Location, location_of
from lookalike.facts.words import fold, opening_of, text_field, word_set, words_of

_FIELDS: tuple[str, ...] = (
    "remote",
    "is_remote",
    "isRemote",
    "workplace_type",
    "workplaceType",
    "jobLocationType",
)
_FIELDS += ("isremote", "workplacetype", "job_is_remote", "telecommuting")
_FIELD_SET = frozenset(_FIELDS)
_ANSWERS = dict.fromkeys(("true", "yes", "1", "remote", "telecommute", "fully remote"), True)
_ANSWERS |= dict.fromkeys(("false", "no", "0", "hybrid", "onsite", "on-site", "on_site"), False)

# A heading without one of these words is not searched.
_CUES = word_set(
    """remote remotely remoto remota home homebased homeoffice wfh telecommute telecommuting
    teletrabajo teletravail zdalna zdalnie anywhere удаленно удаленная hybrid hybride hybrydowa
    hybrydowo hibrido hibrida site onsite"""
)
_SAYS_REMOTE = re.compile(
    r"remot(?:ely|[eoa])\b|from home|wfh\b|home[- ]?based|home-?office|im home office"
    r"|telecommut\w+|teletra[bv]\w+|zdaln\w+|удален+\w+|anywhere|远程(?:办公|工作|\b)"
)
_OTHER_SENSE = re.compile(
    r"remote[- ](?:sens|control|access|monitor|desktop|patient monitor|area|site|communit|camp"
    r"|operated|pilot|(?:and|&) rural)|home[- ]?based (?:care|therap|treat|famil|servic)"
    r"|anywhere (?!in the world)\w"
)
_DENIAL_BEFORE = re.compile(
    r"\b(?:no|not|non|kein|sin|pas de|partial(?:ly)?|part(?:ly)?|some|occasional(?:ly)?|semi|hybrid"
    r"|temporar\w+|czesciowo)[- (]+(?:(?:an?|for|open to|fully|full|100%|work|working) ){0,2}$"
)
_DENIAL_AFTER = re.compile(
    r"\W{1,3}(?:no\b(?! \w)|not\b|(?:work )?is not|until|during|for now|\d days?)|[- (]+hybrid"
)
_AT_THE_OFFICE = re.compile(r"h[yi]br[iy]d(?! (?:cloud|app|mobile|vehicle|electric))|on-?site\b")
# A text may speak of remote teams and clients, so only a statement about the job counts.
_TEXT_SAYS_REMOTE = re.compile(
    r"(?:(?:fully|100 ?%|completely|entirely|permanently)[- ]|(?:this is an?|position is|role is"
    r"|job is|location:) )remote\b(?! (?:team|compan|workforce|sens))"
    r"|remote (?:position|role|job|opportunity)\b"
)


def is_remote(document: Document, location: Location | None = None) -> bool | None:
    """True if the ad offers remote work, False if it rules it out, and None if it is silent.

    `location` is the document's own, if that has been read already.
    """
    if not _FIELD_SET.isdisjoint(document):
        for name in _FIELDS:
            answer = _ANSWERS.get(str(document.get(name))[:20].lower())
            if answer is not None:
                return answer
    title = text_field(document, "title")[:300]
    answers = [_in_heading(title), *map(_in_place, (location or location_of(document)).texts)]
    if True in answers or False in answers:
        return True in answers
    return _in_text(opening_of(document))


def _in_heading(heading: str) -> bool | None:
    if _CUES.isdisjoint(words_of(heading)) and "远程" not in heading:
        return None
    text = fold(heading)
    for word in _SAYS_REMOTE.finditer(text):
        if not _OTHER_SENSE.match(text, word.start()):
            return not _is_denied(text, word)
    return False if _AT_THE_OFFICE.search(text) else None


def _is_denied(text: str, word: re.Match[str]) -> bool:
    before = _DENIAL_BEFORE.search(text, max(word.start() - 24, 0), word.start())
    return bool(before or _DENIAL_AFTER.match(text, word.end()))


_in_place = lru_cache(maxsize=32_768)(_in_heading)


def _in_text(text: str) -> bool | None:
    first = text.find("emote")
    if first < 0:
        return None
    around = text[max(first - 50, 0) : text.rfind("emote", first, first + 300) + 40].lower()
    if any(_is_denied(around, word) for word in _SAYS_REMOTE.finditer(around)):
        return False
    return True if _TEXT_SAYS_REMOTE.search(around) else None
