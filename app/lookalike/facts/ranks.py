"""The levels that a title names, by its words and grades."""

import re

from lookalike.facts.words import words_of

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
        graduates grad juniorberater berufseinsteiger
        absolvent debutant debutante mlodszy mlodsza младшии
        начинающии""",
    "mid": "mid midlevel midweight intermediate medior pleno confirme confirmee ssr middle",
    "senior": """senior sr snr seniorberater starszy starsza kidemli старшии старшая ведущии
        ведущая""",
    "lead": """lead leader principal head staff teamlead techlead teamleader teamleiter teamleiterin
        leiter leiterin teamleitung abteilungsleiter gruppenleiter leitender leitende teamleider
        abteilungsleiterin gruppenleiterin bereichsleiter bereichsleiterin schichtleiter
        hoofd jefe jefa lider lidera glowny glowna brygadzista руководитель начальник тимлид
        главныи""",
    "executive": """director chief vp svp evp president ceo cto cfo coo cio cmo ciso cpo
        geschaftsfuhrer geschaftsfuhrerin direktor direktorin directeur directrice directora
        diretor diretora direttore direttrice dyrektor prezes commissioner директор""",
}
_LEVEL_OF_WORD = {word: level for level, words in _WORDS.items() for word in words.split()}

# Each pattern is tried only on titles that hold one of the words before it.
_PHRASES = {
    "entry early": (r"entry level|early career", "junior"),
    "semi mid": (r"semi (?:senior|sr)|mid senior", "mid"),
    "student op": (r"(?:working|placement|summer) student|co op (?:student|intern)", "intern"),
    "equipe": (r"(?:chef|cheffe|responsable) d equipe", "lead"),
    "chief": (
        r"crew chief|chief (?:engineer|accountant|architect|cashier|steward|resident)",
        "lead",
    ),
}
_OTHER_SENSES = {
    "senior": (
        r"senior (?:care|caregivers?|living|citizens?|cent(?:er|re)|home|housing|services|meals?)",
        r"senior (?:companion|helpers?|community cent\w+|apartments?|day|high|school|secondary)",
        r"(?:for|with|help|helping) (?:a )?senior(?=$| (?:in|at|with|lady|couple|woman|man)\b)",
    ),
    "junior juniors": (
        r"junior (?:high|school|college|league|achievement|camp|kindergarten)",
        r"no juniors?|juniors? (?:welcome|ok|too)",
    ),
    "graduate graduates": (
        r"graduate (?:school|admissions?|medical|studies|programs|student services|education)",
        r"(?:post|under|any) graduates?",
    ),
    "intern interns internship internships apprenticeship": (
        r"(?:internship|apprenticeship|intern) (?:program\w* )?(?:coordinator|manager|assessor)",
        r"no intern\w*|interns? (?:welcome|ok|too|h1b|visa)|full time (?:and|or) intern\w*",
    ),
    # In "Full time, onsite, interns, visa" the interns are one more thing on offer.
    "onsite visa remote fulltime full": (r"interns|internships",),
    "intermediate": (r"intermediate (?:care|school|unit)",),
    "middle": (r"middle(?! (?:\w+ ){0,2}(?:developer|engineer|qa|разработчик))",),
    "mid": (
        r"mid (?:shift|day|market|atlantic|west|town|size|sized|cap|term|wife|night|office)",
        r"mid (?:\w+shire|essex|wales|hudson|valley|south|north|city)",
    ),
    "stage": (
        r"(?<=\w )stage(?! (?:h f|f h|\d mois))",
        r"stage (?:manager|hands?|crew|tech\w+|lighting|\d(?! mois)|door|designer)",
    ),
    "lead": (
        r"lead (?:gen|generat\w+|qualif\w+|to cash)|(?:to|help) lead",
        r"lead (?:paint|abatement|poison\w*|based|hazards?|risk assess\w+|safe|free|acid|removal)",
        r"lead (?:smelt\w+|exposure|service line|inspector|roofer|worker|burner)",
        r"lead (?:and )?(?:copper|asbestos|zinc|mold)|(?:asbestos|mold|zinc|copper) (?:and )?lead",
    ),
    "leader": (r"(?:world|market|industry|global) leader|leader in",),
    "head": (r"head (?:office|start|and neck|neck|injur\w+|hunter|quarters?|count|lice)",),
    "staff": (
        r"staff(?! (?:\w+ ){0,3}(?:engineer|scientist|developer|architect|designer|researcher))",
        r"(?<=technical )staff",
    ),
    "coop": (r"coop (?:store|supermarket|food)",),
    "principal": (r"principal (?:financial|investments?)",),
    "director": (r"(?:funeral|art|activity|activities|music|choir|casting|video|film) director",),
    # Someone else's rank.
    "to": (r"(?:assistant|secretary|pa|ea|advis[eo]r|aide|support|reporting|reports) to .*",),
    "assistant secretary pa": (
        r"(?:assistant|secretary|pa) (?:for|of) (?:the )?(?:ceo|director|president|vp|chief).*",
        r"(?:ceo|president|cto) (?:s )?(?:assistant|secretary)|director s (?:assistant|secretary)",
    ),
    "office": (r"office of the .*|(?:ceo|president|director|cto) (?:s )?office(?! of)",),
    "former ex founding": (r"(?:former|ex) (?:\w+ )?c[eft]o|founding ceo",),
    "asystent asystentka assistante asistente assistenz assistentin": (
        r"as\w+ (?:\w+ ){0,2}(?:dire|ges|dyre|prez)\w+",
    ),
}
_PHRASE_OF_WORD = {
    word: (re.compile(rf"\b(?:{phrase})\b"), level)
    for words, (phrase, level) in _PHRASES.items()
    for word in words.split()
}
_OTHER_SENSE_OF_WORD = {
    word: re.compile(rf"\b(?:{'|'.join(senses)})\b")
    for words, senses in _OTHER_SENSES.items()
    for word in words.split()
}

_GRADES = {"i": "junior", "ii": "mid", "iii": "senior", "iv": "senior", "v": "senior"}
_GRADES |= {"1": "junior", "2": "mid", "3": "senior"}
# Only a capital I at the end of a phrase is a grade: "i" is "and" in Polish. "IV" is also a drip.
_GRADE = re.compile(
    r"(?<=[A-Za-z]{3})(?i:(?<!title)(?<!class)(?<!phase)(?<!type)(?<!tier)(?<!part)(?<!kat)),?[ -]"
    r"(?:((?i:iii?))\b(?! (?:zmian|stopni|shift))|(IV|V|I)(?=$| ?[-–,(/|:]| (?:or|to) ))"
    r"|(?i:(?:engineer|developer|analyst|scientist|sde)(?: level)?[ -]([123]))(?:$| ?[,(|]| [-–] )"
)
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

_CUES = frozenset(_LEVEL_OF_WORD).union(_PHRASE_OF_WORD, _GRADES)


def levels_in(title: str) -> list[str]:
    """Words outrank grades: "Senior Analyst I" is senior."""
    levels = []
    if not title.isascii() and max(title) >= "\u3040":
        found = _CHINESE_WORD.finditer(title)
        levels = [_LEVEL_OF_CHINESE[(word.lastindex or 1) - 1] for word in found]
        title = title.encode("ascii", errors="replace").decode()  # Sets "CTO" apart in 技术CTO.
    words = words_of(title)
    if _CUES.isdisjoint(words):
        return levels

    text = " ".join(words)
    for word in dict.fromkeys(filter(_PHRASE_OF_WORD.__contains__, words)):
        phrase, level = _PHRASE_OF_WORD[word]
        text, count = phrase.subn("", text)
        levels += [level] * count
    for word in dict.fromkeys(filter(_OTHER_SENSE_OF_WORD.__contains__, words)):
        text = _OTHER_SENSE_OF_WORD[word].sub("", text)
    levels += [_LEVEL_OF_WORD[word] for word in text.split() if word in _LEVEL_OF_WORD]
    if levels or _GRADES.keys().isdisjoint(words):
        return levels
    return [_GRADES["".join(grade).lower()] for grade in _GRADE.findall(title)]
