"""How senior the post is, from the ad's own field, its title or else its text."""

import re
from functools import lru_cache

from lookalike.documents import Document
from lookalike.facts.words import fold, opening_of, text_field, words_of

LEVELS = ("intern", "junior", "mid", "senior", "lead", "executive")

_LONGEST_TITLE = 300

# All words are folded. Those that are doubtful alone have their other senses listed below.
_WORDS = {
    "intern": """intern interns internship internships apprentice apprentices apprenticeship coop
        praktikant praktikantin praktikanten praktikum pflichtpraktikum werkstudent werkstudentin
        azubi auszubildende auszubildender ausbildung stagiaire stage alternant alternante
        alternance apprenti apprentie apprentissage becario becaria practicas practicante pasante
        pasantia aprendiz estagio estagiario estagiaria stagista tirocinio tirocinante apprendista
        stagiair staz stazysta stazystka praktykant praktykantka praktyki stajyer harjoittelija
        стажер стажировка практикант""",
    "junior": """junior juniors jr jnr trainee trainees traineeship fresher freshers graduate
        graduates grad berufseinsteiger absolvent debutant debutante mlodszy mlodsza младшии
        начинающии""",
    "mid": "mid midlevel midweight intermediate medior pleno confirme confirmee ssr middle",
    "senior": "senior sr snr starszy starsza kidemli старшии старшая ведущии ведущая",
    "lead": """lead leader principal head staff teamlead techlead teamleader teamleiter teamleiterin
        leiter leiterin teamleitung abteilungsleiter gruppenleiter leitender leitende teamleider
        hoofd jefe jefa lider lidera glowny glowna brygadzista руководитель начальник тимлид
        главныи""",
    "executive": """director chief vp svp evp president ceo cto cfo coo cio cmo ciso cpo
        geschaftsfuhrer geschaftsfuhrerin direktor direktorin directeur directrice directora
        diretor diretora direttore direttrice dyrektor prezes директор""",
}
_LEVEL_OF_WORD = {word: level for level, words in _WORDS.items() for word in words.split()}
_GRADES = {"i": "junior", "ii": "mid", "iii": "senior", "iv": "senior"}
_CUES = frozenset(_LEVEL_OF_WORD).union(_GRADES, ("entry", "student", "equipe", "1", "2", "3"))

_PHRASES = {
    r"entry level|new grad|early career": "junior",
    r"semi senior|semi sr|mid senior": "mid",
    r"working student|placement student|co op student|summer student": "intern",
    r"(?:chef|cheffe|responsable) d equipe|chief resident|crew chief": "lead",
    r"chief (?=engineer|accountant|architect|cashier|steward|mechanic|pharmac)": "lead",
    r"(?:vice|assistant|deputy) principal": "lead",
}
_PHRASE = re.compile("|".join(rf"\b({phrase})" for phrase in _PHRASES))
_LEVEL_OF_PHRASE = list(_PHRASES.values())

_OTHER_SENSES = (
    # Old people, schools and students.
    r"senior (?:care|caregivers?|living|citizens?|cent(?:er|re)|home|housing|services|companion)",
    r"senior (?:helpers?|community cent\w+|apartments?|day|meals?|high|school|secondary)",
    r"(?:for|with|help|helping) (?:a )?senior(?=$| (?:in|at|with|lady|couple|woman|man)\b)",
    r"junior (?:high|school|college|league|achievement|camp|kindergarten)",
    r"graduate (?:school|admissions?|medical|studies|programs|student services|education)",
    r"(?:post|under|any) graduates?|intermediate (?:care|school|unit)",
    r"(?:internship|apprenticeship|intern) (?:program\w* )?(?:coordinator|manager|assessor)",
    r"no (?:interns?|internships?|juniors?)|(?:interns?|juniors?) (?:welcome|ok|too)",
    # Places, times and stages.
    r"middle (?!\w* ?(?:developer|engineer|qa|разработчик))\w+",
    r"mid (?:shift|day|market|atlantic|west|town|size|sized|cap|term|wife|night|office|\w+shire)",
    r"mid (?:essex|wales|hudson|valley|south|north|city)",
    r"(?<=\w )stage(?! (?:h f|f h|\d mois))",
    r"stage (?:manager|hands?|crew|tech\w+|lighting|\d(?! mois)|door|designer)",
    # The metal, sales leads, and other heads.
    r"lead (?:gen|generat\w+|paint|abatement|poison\w*|based|hazards?|risk assess\w+|safe|free|acid)",
    r"lead (?:removal|smelt\w+|exposure|qualif\w+|to|the|an?|our|service line|inspector)",
    r"lead (?:and )?(?:copper|asbestos|zinc|mold)|(?:asbestos|mold|zinc|copper) (?:and )?lead",
    r"(?:world|market|industry|global) leader|leader in",
    r"head (?:office|start|and neck|neck|injur\w+|hunter|quarters?|count|lice)",
    r"staff(?! (?:\w+ ){0,3}?(?:engineer|scientist|developer|architect|designer|researcher|sre))",
    r"(?<=technical )staff|principal (?:financial|investments?)",
    r"(?:funeral|art|activity|activities|music|choir|camp|casting|video|film) director",
    # Someone else's rank.
    r"(?:assistant|secretary|pa|ea|advisor|adviser|aide|support|reporting|reports) to .*",
    r"(?:assistant|secretary|pa) (?:for|of) (?:the )?(?:ceo|director|president|vp|chief|head).*",
    r"(?:office|bureau) of the .*|(?:former|ex) (?:\w+ )?c[eft]o|founding ceo",
    r"(?:ceo|president|director|cto) (?:s )?(?:office|assistant|secretary)",
    r"(?:asystent\w*|assistante?|asistente|assistenz|assistentin) (?:\w+ )?(?:dire|ges|dyre|prez)\w+",
)
_OTHER_SENSE = re.compile(rf"\b(?:{'|'.join(_OTHER_SENSES)})\b")
# In "Onsite, full time, interns, visa" the interns are one more thing on offer.
_ON_OFFER = re.compile(r"\b(?:full ?time|on ?site|visa|remote)\b")
_GRADE = re.compile(
    r"(?<=[a-z]{3} )(?<!title )(?<!class )(?<!phase )(?<!type )(?<!tier )(?<!kat )"
    r"(ii|iii|iv)\b(?! (?:zmian|stopni|infusion|therap|nurse|class|shift))"
    r"|(?:(?<=[est]er )|(?<=ist )|(?<=[yi]st )|(?<=ant )|(?<=ian )|(?<=tor )|(?<=per )|(?<=level )"
    r"|(?<=ate )|(?<=ive )|(?<=rse )|(?<=ner )|(?<=ger )|(?<=sde ))(i)\b"
)
_CAPITAL_I = re.compile(r"\bI(?:$|\s*[-–,(/|:]|\s+(?:or|to)\b)")
_NUMBERED = re.compile(r"\b(?:engineer|developer|analyst|scientist|sde) ([123])$")
_CHINESE = {
    "实习|實習|インターン|인턴": "intern",
    "初级|初級|应届|應屆|管培生|校招|ジュニア|신입": "junior",
    "中级|中級": "mid",
    "高级|高級|资深|資深|シニア|시니어": "senior",
    "主管|组长|組長|负责人|負責人|首席(?!.{1,3}官)|リーダー|팀장": "lead",
    "(?:总监|總監|总裁|總裁|总经理|總經理)(?!助理|秘书)|首席.{1,3}官": "executive",
}
_CHINESE_WORD = re.compile("|".join(f"({words})" for words in _CHINESE))
_LEVEL_OF_CHINESE = list(_CHINESE.values())

# Each statement is looked for only around the words that a plain search has found.
_STATEMENTS = {
    "evel": re.compile(
        r"(?:seniority|career|experience|job|position) level\W{1,4}(entry.level|mid.senior|\w+)"
        r"|(?:this is an?|this|as an?) (\w+.level) (?:position|role|job|post|opportunity)"
    ),
    "ing for a": re.compile(
        r"(?:re|is) looking for an? (?:\w+ )?((?:junior|senior|intern)\b.{,16})"
    ),
    "his is a": re.compile(r"this is an? (?:\w+ )?(internship|(?:junior|senior) (?:role|pos))"),
}
_YEARS = re.compile(
    r"(?:(?:at least|minimum(?: of)?|have|requires?) (?=\d)|(?=\d\d?(?:\+| ?[-–] ?\d)))"
    r"(?<![\d.-])(?P<least>\d\d?)(?:\+| ?[-–] ?(?P<most>\d\d?))? years"
    r"(?:['’]| of)? (?:[\w-]+ ){0,3}experience"
)
_BOAST = re.compile(r"\b(?:we|our|company|firm|founders?|team|has|with)\b[^.\n]*$")


def level_of(document: Document) -> str | None:
    own = document.get("level")
    if isinstance(own, str) and (level := _named_level(own[:_LONGEST_TITLE])):
        return level
    levels = levels_in(text_field(document, "title")[:_LONGEST_TITLE])
    if levels:
        return _one_of(levels)
    return _in_text(opening_of(document))


@lru_cache(maxsize=256)
def _named_level(name: str) -> str | None:
    name = fold(name).strip()
    return (
        name if name in LEVELS else _one_of(levels_in("entry level" if name == "entry" else name))
    )


@lru_cache(maxsize=8192)
def levels_in(title: str) -> tuple[str, ...]:
    """The levels that a title names. Words outrank grades: "Senior Analyst I" is senior."""
    levels = []
    if not title.isascii():
        levels = [_LEVEL_OF_CHINESE[_group(found)] for found in _CHINESE_WORD.finditer(title)]
    words = words_of(title)
    if _CUES.isdisjoint(words):
        return tuple(levels)
    text = " ".join(words)
    levels += [_LEVEL_OF_PHRASE[_group(found)] for found in _PHRASE.finditer(text)]
    text = _OTHER_SENSE.sub(" ", _PHRASE.sub(" ", text))
    if "interns" in text and _ON_OFFER.search(text):
        text = re.sub(r"\binterns(?:hips)?\b", " ", text)
    levels += [_LEVEL_OF_WORD[word] for word in text.split() if word in _LEVEL_OF_WORD]
    return tuple(levels or _grades_in(title, text))


def _group(found: re.Match[str]) -> int:
    return (found.lastindex or 1) - 1


def _grades_in(title: str, text: str) -> list[str]:
    grades = [found[1] or found[2] for found in _GRADE.finditer(text)]
    if not _CAPITAL_I.search(title):
        grades = [grade for grade in grades if grade != "i"]  # It is "and" in Polish.
    grades += ["i" * int(number) for number in _NUMBERED.findall(text)]
    return [_GRADES[grade] for grade in grades]


def _one_of(levels: tuple[str, ...]) -> str | None:
    """Of "Senior Director" the higher; of "Junior or Senior", which is open to both, neither."""
    ranks = sorted({LEVELS.index(level) for level in levels})
    if not ranks:
        return None
    if ranks[0] >= LEVELS.index("senior"):
        return LEVELS[ranks[-1]]
    return LEVELS[ranks[0]] if ranks[-1] - ranks[0] <= 1 else None


def _in_text(text: str) -> str | None:
    for cue, statement in _STATEMENTS.items():
        at = text.find(cue)
        if at >= 0 and (found := statement.search(text[max(at - 30, 0) : at + 50].lower())):
            if level := _one_of(levels_in(found[found.lastindex or 0])):
                return level
    at = text.find(" years")
    around = text[max(at - 60, 0) : at + 60].lower() if at >= 0 else ""
    if "experience" in around and (found := _YEARS.search(around)):
        if _BOAST.search(around, 0, found.start()):
            return None
        if 6 <= int(found["least"]) <= 15:
            return "senior"
        if found["least"] == "0" and int(found["most"] or 9) <= 2:
            return "junior"
    return None
