import pytest

WEBKIT = "Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) %s"


@pytest.mark.parametrize(
    ("user_agent", "is_told"),
    [
        (WEBKIT % ("Windows NT 6.1", "Chrome/109.0.0.0 Safari/537.36"), False),
        (WEBKIT % ("Windows NT 10.0", "Chrome/86.0.4240.198 Safari/537.36 QIHU 360SE"), True),
        (WEBKIT % ("Linux; Android 14", "Version/4.0 Chrome/130.0 Mobile Safari/537.36"), False),
        (WEBKIT % ("iPad; CPU OS 15_7 like Mac OS X", "Mobile/15E148 MicroMessenger/8.0"), True),
        (WEBKIT % ("Macintosh; Intel Mac OS X 10_15_7", "Version/17.4 Safari/605.1.15"), False),
        ("Mozilla/5.0 (Windows NT 6.1; rv:115.0) Gecko/20100101 Firefox/115.0", False),
        ("Mozilla/5.0 (Windows NT 6.1; rv:52.0) Gecko/20100101 Firefox/52.0", True),
        ("Mozilla/5.0 (Windows NT 6.1; Trident/7.0; rv:11.0) like Gecko", True),
        ("", False),
    ],
)
def test_a_browser_below_the_floor_is_told_what_to_do(client, user_agent, is_told):
    page = client.get("/login/", headers={"User-Agent": user_agent}).text
    assert ("Use Chrome or Edge 108" in page) == is_told
