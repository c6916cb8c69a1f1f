"""An invented board that is large and varied enough for the approximate search to matter."""

import random
from itertools import accumulate

TOWNS = {
    "London": (51.51, -0.13),
    "Leeds": (53.8, -1.55),
    "York": (53.96, -1.08),
    "Bristol": (51.45, -2.59),
    "Glasgow": (55.86, -4.25),
    "Truro": (50.26, -5.05),
}
_SECTORS, _TRADES = 12, 150


def generated_ads(count, seed=0):
    """`trade` holds the truth. A few trades are common and most are rare, as on a real board."""
    chance = random.Random(seed)

    def words(number):
        syllables = [first + vowel for first in "bdfgklmnprtvz" for vowel in "aeiou"]
        return ["".join(chance.choices(syllables, k=3)) + "k" for _ in range(number)]

    common, modifiers = words(400), words(60)
    sectors = [words(60) for _ in range(_SECTORS)]
    trades = [(words(1)[0], words(25), sectors[number % _SECTORS]) for number in range(_TRADES)]
    odds = list(accumulate(1 / rank for rank in range(1, _TRADES + 1)))
    made = []
    for number in range(count):
        name, own, sector = chance.choices(trades, cum_weights=odds)[0]
        text = chance.choices(own, k=12) + chance.choices(sector, k=14)
        text += chance.choices(common, k=30)
        chance.shuffle(text)
        lat, lon = TOWNS[chance.choices(list(TOWNS), [20, 8, 4, 4, 2, 1])[0]]
        rank = chance.choice(["", "", "Senior ", "Junior "])
        made.append(
            {
                "id": str(number),
                "title": f"{rank}{chance.choice(modifiers)} {name}",
                "text": " ".join(text),
                "company": f"Firm {chance.randrange(count // 3 + 1)}",
                "trade": name,
                "lat": lat,
                "lon": lon,
                "sponsored": chance.random() < 0.05,
            }
        )
    return made
