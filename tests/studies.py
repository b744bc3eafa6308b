"""Invented studies, in wording that the test double can read."""

import random
import string
from pathlib import Path

QUESTION = "Should our school adopt an automated tutor for mathematics homework?"

GAIN = "Result: pupils scored higher in an examination, g = 0.42, 95% CI [0.21, 0.63]."
SMALL_GAIN = "Result: pupils scored higher in a test, g = 0.15, 95% CI [0.02, 0.28]."
MEANS = "Result: pupils scored higher (M = 74.5, SD = 10.1, n = 60) than controls (M = 70.2, SD = 9.8, n = 58)."
HARM = "Result: pupils scored lower in an examination, g = −0.31, 95% CI [−0.52, −0.10]."
IMPRESSION = "Result: it seemed to us that pupils scored lower."
NO_INTERVAL = "Result: pupils scored higher in an examination, g = 0.42."
WITH_HELP = "Result: pupils scored higher while using the tutor, g = 0.91."
FELT = "Result: pupils said that they felt they scored higher."
BURIED = "In passing: pupils scored the same in a later examination."


def study(name, *results, design="randomised", topic="an automated tutor", words=600):
    """Its filler is its own, so that no two are taken for copies."""
    dice = random.Random(name)
    filler = ["".join(dice.choices(string.ascii_lowercase, k=6)) for _ in range(words)]
    paragraphs = [
        f"Title: A study called {name}.",
        f"DOI 10.5555/{name}, published in 2020. Design: {design}. Sample: 2,850 pupils.",
        *[f"In one school we tried {topic}, for homework in mathematics."] * 3,
        *(" ".join(filler[at : at + 60]) + "." for at in range(0, words, 60)),
        *(f"{result} {' '.join(dice.sample(filler, min(words, 70)))}." for result in results),
    ]
    return "\n\n".join(paragraphs) + "\n"


def pupils(file, gain=5.0, classes=8, size=15):
    dice, rows = random.Random(1), ["姓名,id,group,cluster,pre,post"]
    for room in range(2 * classes):
        climate = dice.gauss(0, 2)
        for n in range(size):
            pre = dice.gauss(60, 10)
            post = 0.6 * pre + 30 + climate + gain * (room % 2) + dice.gauss(0, 6)
            rows.append(
                f"王小明{n},ID-{room}-{n},{['对照组', '实验组'][room % 2]},七年级{room}班,{pre:.1f},{post:.1f}"
            )
    Path(file).write_text("\n".join(rows), "utf-8")
    return Path(file)
