"""On an earlier day, the keys' last days are the reader's, and the roles and `systems` are those of then."""

from test_changing_keys import firm  # noqa: F401
from test_earlier_days import day, listed, renew, spans, verified, world  # noqa: F401
from test_events import site  # noqa: F401


def test_a_signers_last_day_is_the_readers(world):  # noqa: F811
    for last_day, code in ((2, 4), (3, 0)):
        world.write_trust(approvers=f"approvers: {{safety: [{{certificate: safety.crt, until: {day(last_day)}}}]}}\n")
        assert (verified(world, 4).code, listed(world, 4)[0]["cleared"]) == (code, code == 0)


def test_a_role_binds_from_the_next_entry_until_its_last_day(world):  # noqa: F811
    world.on(4)
    world.write_trust(approvers=f"approvers: {{safety: [safety.crt], legal: {{signers: ci.crt, until: {day(5)}}}}}\n")
    renew(world)
    world.on(20)
    world.write_trust()
    stood = [(day(3), "cleared"), (day(4), "awaiting"), (day(6), "cleared"), (day(7), "expired")]
    assert spans(world) == [stood]
    assert [(day(number), verified(world, number).json["clearance"]["status"]) for number in (3, 4, 6, 7)] == stood


def test_a_disowned_entrys_trust_file_gives_no_rules(firm):  # noqa: F811
    record = firm.build("1")
    head = firm.archive("add", "old", firm.decide(record)).out.split()[-1]
    firm.go_to(2)
    firm.trust.write_text(firm.trust.read_text() + "standards: {}\n")
    assert firm.archive("renew", "old").code == 0
    firm.go_to(10)
    firm.end()
    asked = ["verify", record, "--as-of", day(3), "--format", "json"]
    before = firm.read(*asked)
    firm.end(old=5)
    assert firm.archive("renew", "new", "--head", head).code == 0
    assert [(ran.code, ran.json["rules_from_entry"]) for ran in (before, firm.read(*asked))] == [(4, 2), (0, 1)]
