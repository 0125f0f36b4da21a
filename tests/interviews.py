"""Made-up files of each kind, and what a person would answer about them: words of a question → the answer."""

import json

PLAIN = {
    "Is that right": "Yes",
    "ever decline": "always answers",
    "system called": "help-bot",
    "Which version": "1.10",
    "What does it do": "Answers questions: about orders #1.",
    "answers for it": "Assistant team",
    "play any part": "held out",
    "picked": "At random",
    "Which requests count": "Every question.",
    "made the labels": "People",
    "what a mistake costs": "nobody has measured",
    "answers that are wrong": "10%",
}
THRESHOLD = {
    "ever decline": "threshold",
    "What is the threshold": "0.5",
    "At which scores": "At or above",
    "data set was it chosen": "autumn",
    "requests answered": "60%",
}
NOBODY = {"Who takes": "Nobody", "answers for those": "Support desk", "does the user get": "An apology."}
REVIEW = NOBODY | {
    "Who takes": "People",
    "How soon": "30 min",
    "what share of requests": "90%",
    "waiting now": "3",
    "how many people review": "Yes",
    "day or night": "4",
    "one review": "5 min",
    "figures come from": "Made up.",
    "get in an hour": "20",
}
SPAM = PLAIN | {"must it catch": "spam", "real cases caught": "70%", "people then handle": "No"}
RATED = PLAIN | {"least and the greatest": "1 to 5", "Which is better": "Higher", "mean of": "4"}
SEARCH = PLAIN | {"top hits": "3", "Which figure": "relevant items found", "relevant items found": "80%"}


def answers(n=200, outcome=lambda i: "wrong" if i % 40 == 0 else "right"):
    return [["id", "outcome", "language"], *([f"r{i}", outcome(i), ("en", "de")[i % 2]] for i in range(n))]


def mail():
    labels = ["spam", "ham"] * 200
    rows = ([i, label, "ham" if i % 50 == 0 else label, 0.9 if i % 7 else 0.2] for i, label in enumerate(labels))
    return [["id", "label", "prediction", "confidence"], *rows]


def ratings():
    return [["id", "rating"], *([i, 5 if i % 5 else 4] for i in range(100))]


def queries():
    rows = ({"id": i, "retrieved": [f"d{i}", "x", "y"], "relevant": [f"d{i}" if i % 50 else "z"]} for i in range(100))
    return "\n".join(map(json.dumps, rows))
