"""Whether the work is done from anywhere."""

import re
from functools import lru_cache

from lookalike.documents import Document
from lookalike.facts.location import location_of
from lookalike.facts.words import fold, opening_of, text_field

_FIELDS = ("remote", "is_remote", "isRemote", "workplace_type", "workplaceType", "jobLocationType")
_FIELD_SET = frozenset(_FIELDS)
_ANSWERS = dict.fromkeys(("true", "yes", "1", "remote", "telecommute", "fully remote"), True)
_ANSWERS |= dict.fromkeys(("false", "no", "0", "hybrid", "onsite", "on-site", "on_site"), False)

_REMOTE = (
    r"remote(?:ly)?|remot[oa]|work(?:ing)? from home|wfh|home[- ]?based|telecommut\w+|teletrabajo"
    r"|teletravail|zdaln\w+|home[- ]?office|удален+\w+|anywhere"
)
_CUES = ("remot", "home", "wfh", "tele", "zdaln", "anywhere", "hybr", "site", "удален", "远程")
_SAYS_REMOTE = re.compile(rf"\b(?:{_REMOTE})\b|远程(?:办公|工作|$|\W)")
_OTHER_SENSE = re.compile(
    r"remote[- ](?:sens|control|access|monitor|desktop|support|patient|area|site|location|communit"
    r"|operat|pilot|camp|and rural|care|service)|home[- ]?based (?:care|therap|treat|famil|servic)"
    r"|anywhere in (?!the world)"
)
_NOT_REMOTE = re.compile(
    r"\b(?:no|not|non|kein|sin|pas de|partial(?:ly)?|part(?:ly)?|some|occasional(?:ly)?|semi"
    rf"|temporar\w+|czesciowo)[- ](?:(?:a|an|for|open to|fully|full|100%) ){{0,2}}(?:{_REMOTE})\b"
    r"|\bremote\W{1,3}(?:no\b|not\b|(?:work )?is not|until|during|for now|\d days?)"
    r"|\b(?:on-? ?site|in[- ]office) only"
)
_AT_THE_OFFICE = re.compile(
    r"\b(?:hybrid(?! (?:cloud|app|mobile|vehicle|electric))|hybryd\w+|hibrid[oa]|hybride|on-?site)\b"
)
_HYBRID_REMOTE = re.compile(r"hybrid[- (]+remote|remote[- (]+hybrid")
# A text may speak of remote teams and clients, so only a statement about the job counts.
_TEXT_SAYS_REMOTE = re.compile(
    r"(?:(?:fully|100 ?%|completely|entirely|permanently)[- ]remote(?! (?:team|compan|work?force))"
    r"|(?:this is an?|position is|role is|job is|location:) remote"
    r"|remote (?:position|role|job|opportunity)\b)"
)


def is_remote(document: Document) -> bool | None:
    """True if the ad offers remote work, False if it rules it out, and None if it is silent."""
    if not _FIELD_SET.isdisjoint(document):
        for name in _FIELDS:
            answer = _ANSWERS.get(str(document.get(name))[:20].lower())
            if answer is not None:
                return answer
    title = text_field(document, "title")[:300]
    answers = [_in_place(text) for text in location_of(document).texts]
    answers.append(_in_heading(title))
    if True in answers or False in answers:
        return True in answers
    return _in_text(opening_of(document))


def _in_heading(heading: str) -> bool | None:
    text = fold(heading)
    for cue in _CUES:
        if cue in text:
            break
    else:
        return None
    if _NOT_REMOTE.search(text) or _HYBRID_REMOTE.search(text):
        return False
    if _SAYS_REMOTE.search(_OTHER_SENSE.sub(" ", text)):
        return True
    return False if _AT_THE_OFFICE.search(text) else None


_in_place = lru_cache(maxsize=32_768)(_in_heading)


def _in_text(text: str) -> bool | None:
    first = text.find("emote")
    if first < 0:
        return None
    around = text[max(first - 40, 0) : text.rfind("emote", first, first + 300) + 40].lower()
    if _NOT_REMOTE.search(around):
        return False
    return True if _TEXT_SAYS_REMOTE.search(around) else None
