"""The examples that the thresholds are tuned on. A model wrote and labelled them."""

from itertools import combinations

import pytest

from moderator.library.matching import ALIKE, RELEVANT, keywords, packed, relevance, sameness

# Lessons in one group say the same. No two groups do, though some share a subject or a phrasing.
GROUPS = [
    [
        "Get an independent cost estimate before trusting the contractor's figure.",
        "We trusted the contractor's cost estimate; an independent one would have caught the gap.",
        "Do not rely on a vendor's own cost estimate. Ask for an independent one.",
    ],
    [
        "Run a small pilot before rolling out to everyone.",
        "A small pilot would have shown the problem before the full roll-out.",
    ],
    [
        "Ridership forecasts for the tram were too optimistic.",
        "The tram's ridership forecast was optimistic by half.",
    ],
    [
        "Check the migration can be rolled back before running it in production.",
        "Never run a production migration without a tested way to roll back.",
    ],
    [
        "Talk to customers before building a feature.",
        "We built the feature without talking to a single customer, and nobody used it.",
    ],
    [
        "Leave slack in the schedule for permit delays.",
        "Permits were delayed by months and the schedule had no slack.",
    ],
    ["The tram's maintenance cost was left out of the budget."],
    ["Ask residents along the tram route about noise."],
    ["Check references before hiring a contractor."],
    ["Check the weather before booking the ferry."],
    ["Estimate the cost of doing nothing, too."],
    ["Next time, take more time before making the decision to hire."],
    ["Next time, take more time to test the backups."],
    ["Too expensive."],
    ["Too slow and expensive."],
    [
        "業者の見積もりを信じる前に、第三者の見積もりを取るべきだった。",
        "契約の前に、業者とは別の第三者から見積もりを取ること。",
    ],
    [
        "全社に展開する前に、小規模な試験運用を行う。",
        "小規模な試験運用をせずに展開して失敗した。",
    ],
    ["路面電車の需要予測は楽観的すぎた。", "需要予測が楽観的で、利用者は半分だった。"],
    ["路面電車の騒音について住民の意見を聞くべきだった。"],
    ["採用する前に、経歴を確認しておくべきだった。"],
    ["出発する前に、天気を確認しておくべきだった。"],
]

# A question, its lesson, and new questions that the lesson bears on.
SUBJECTS = [
    (
        "Should the city build a tram line on Main Street next year?",
        "The contractor's cost estimate was half the real figure.",
        [
            "Should we build the tram?",
            "Should we extend the tram to the airport?",
            "Can we trust the contractor's estimate for the new roof?",
        ],
    ),
    (
        "Should we migrate our database from MySQL to PostgreSQL?",
        "Rehearse the migration on a copy of production data.",
        ["Is it time to shard the database?", "How should we migrate the billing data to S3?"],
    ),
    (
        "Should we hire a second designer this year?",
        "Check references, however good the portfolio is.",
        ["Should we hire a sales lead now?", "Which designer has the stronger portfolio?"],
    ),
    (
        "Should we raise subscription prices by 20%?",
        "Churn doubled among small customers. Keep old prices for existing accounts.",
        ["Should we cut prices for students?", "How do we reduce churn?"],
    ),
    (
        "市は路面電車を導入すべきか？",
        "需要予測は楽観的すぎた。",
        ["路面電車を空港まで延伸すべきでしょうか？", "新製品の需要予測を信じてよいか？"],
    ),
    (
        "在宅勤務を週三日に増やすべきでしょうか？",
        "新人の教育が遅れた。",
        ["在宅勤務を廃止すべきか？"],
    ),
]
UNRELATED = [
    "Should we open a second office next year?",
    "Should we build a mobile app?",
    "Is a cat or a dog the better pet for a small flat?",
    "Which is the best way to learn the piano?",
    "Is free will real, or is consciousness an illusion?",
    "Should I keep my old car or buy an electric one?",
    "Why?",
    "新しい会計ソフトを導入すべきか？",
    "犬を飼うべきでしょうか？",
    "電気自動車に買い替えるべきか？",
]


def test_lessons_are_alike_within_a_group_and_not_across():
    labelled = [(number, text) for number, group in enumerate(GROUPS) for text in group]
    wrong = [
        (one, other, sameness(one, other))
        for (ours, one), (theirs, other) in combinations(labelled, 2)
        if (sameness(one, other) >= ALIKE) != (ours == theirs)
    ]
    assert not wrong


@pytest.mark.parametrize(("origin", "lesson", "related"), SUBJECTS, ids=range(len(SUBJECTS)))
def test_a_lesson_bears_on_its_own_subject_and_no_other(origin, lesson, related):
    questions = [*(question for *_, each in SUBJECTS for question in each), *UNRELATED]
    scores = {q: relevance(keywords(q), packed(lesson), packed(origin)) for q in questions}
    assert [question for question in questions if scores[question] >= RELEVANT] == related


def test_two_reviews_are_not_related_by_being_reviews():
    lesson, origin = packed("Use an idempotency key."), packed("Review queue-design.pdf")
    assert relevance(keywords("Review lease-contract.pdf"), lesson, origin) < RELEVANT
