import pytest

from lookalike.facts.level import level_of

TITLES = {
    "intern": """Marketing Intern | Apprentice Joiner | Werkstudent (m/w/d) | Stage Comptable H/F
        | Becario de ventas | Stażysta | 数据挖掘实习生 | Management Trainee Summer Internship""",
    "junior": """Jr. Developer | Trainee Surveyor | Fresher PHP Developer | Graduate Engineer
        | Entry-Level Sales | Analyst I | Młodszy księgowy | Desenvolvedor Júnior | 初级工程师
        | Младший аналитик | Junior Developer (interns welcome) | Junior/Mid Developer""",
    "mid": """Software Engineer II | Mid-level Designer | Medior Developer | Middle Java Developer
        | Analista Pleno | Desarrollador Semi Senior | Data Scientist 2 | 中级会计""",
    "senior": """Sr. Nurse | Senior Analyst I | Technician-III | Starszy specjalista | 高级工程师
        | Senior Staff Nurse | Senior Lead Generation Specialist | Ведущий инженер
        | Acme: Senior Engineer, Onsite, Interns, Visa""",
    "lead": """Lead Developer | Team Leader | Principal Scientist | Staff Software Engineer
        | Head Chef | Nurse Lead - A&E
        | Teamleiter Lager | Chef d'équipe | Chief Engineer | 技术负责人""",
    "executive": """Senior Director, Sales | VP Engineering | Chief Financial Officer | CTO
        | Director, Office of Housing
        | Geschäftsführer | Directrice générale | 技术总监 | 人工智能CTO""",
    None: """Senior Care Assistant | Senior Living Cook | Caregiver for Seniors | Staff Nurse
        | Lead Paint Inspector | Lead Generation Agent | Lead-acid battery technician
        | Junior High Teacher | Middle School Teacher | Head Start Teacher | Head Office Cleaner
        | Executive Assistant to the CEO | Sales Executive | Funeral Director | Stage Manager
        | Chef de projet | Internal Auditor | Junior or Senior Developer | IV Therapy Nurse
        | Kucharz i kelner | Class II Driver | Graduate Admissions Officer | 总经理助理""",
}


@pytest.mark.parametrize(
    ("title", "level"),
    [(title.strip(), level) for level, titles in TITLES.items() for title in titles.split("|")],
)
def test_the_title_gives_the_level(title, level):
    assert level_of({"title": title}) == level


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("This is an entry-level position.", "junior"),
        ("Seniority level: Internship", "intern"),
        ("We are looking for a senior developer.", "senior"),
        ("You have 8+ years of experience in Java.", "senior"),
        ("0-2 years of experience", "junior"),
        ("3+ years of experience", None),
        ("Our firm has 12+ years of experience.", None),
        ("You report to the senior director and mentor junior staff.", None),
        ("We are looking for a senior care assistant.", None),
    ],
)
def test_the_text_is_a_fallback(text, level):
    assert level_of({"title": "Developer", "text": text}) == level
    assert level_of({"title": "Lead Developer", "text": text}) == "lead"


@pytest.mark.parametrize(
    ("own", "level"), [("Mid", "mid"), ("Entry level", "junior"), ("B2", "senior"), (3, "senior")]
)
def test_an_own_level_wins_if_it_is_one(own, level):
    assert level_of({"title": "Senior Nurse", "level": own}) == level
