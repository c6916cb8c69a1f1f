"""The invented ads on which the examples in Swagger UI run."""

_ROWS = [
    ("Python developer", "Build web services in Python, Django and SQL.", "Leeds", 55000),
    ("Python engineer", "Write and test Python services that use SQL.", "York", 60000),
    ("Staff nurse", "Care for patients on a surgical ward.", "Leeds", 33000),
    ("Night nurse", "Give medicines and care to patients on the ward.", "Hull", 35000),
    ("Sous chef", "Run the kitchen of a busy restaurant and plan its menus.", "York", 31000),
    ("Head chef", "Lead our restaurant kitchen and write seasonal menus.", "Hull", 42000),
    # The examples that delete take these two, so that no cluster is left empty.
    ("Ward nurse", "Care for patients and give medicines on a busy ward.", "York", 34000),
    ("Python web developer", "Build and test Django services in Python and SQL.", "Hull", 52000),
]

ADS = [
    {
        "id": str(number),
        "title": title,
        "text": text,
        "city": city,
        "price": price,
        "posted_at": f"2026-12-{number:02}",
    }
    for number, (title, text, city, price) in enumerate(_ROWS, start=1)
]
