from tests.browser.walk import Walk


def test_a_short_random_walk(server, new_page):
    walk = Walk(server, [new_page(), new_page()], seed=1).take(30)
    assert not walk.faults and walk.done["(pages compared)"] > 10
    assert (
        walk.done["(double clicks)"] and walk.done["(buttons checked)"] and walk.done["type_value"]
    )
