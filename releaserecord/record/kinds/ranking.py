"""Each answer is a list of hits for a query, of which the top `k` count."""

from releaserecord.record.kinds.definition import Kind, Nouns

RANKING = Kind(
    name="ranking",
    has_hits=True,
    count_keys=("relevant",),
    roles=("id", "group", "rank", "outcome", "abstained", "eligible", "count"),
    needed_roles=("group", "rank", "outcome"),
    takes_threshold=False,
    takes_label_sample=False,
    main_rate="precision_at_k",
    usual_gates=("precision_at_k",),
    nouns=Nouns(
        request="query",
        requests="queries",
        answer="hit",
        answers="hits",
        right="relevant",
        wrong="not relevant",
        unlabelled="unjudged",
        unanswered="places unfilled",
        total_right="Relevant hits",
    ),
    role_titles={"id": "The hit's id", "group": "The query", "outcome": "Relevant or not"},
)
