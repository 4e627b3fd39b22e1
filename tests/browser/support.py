from tests.support.server import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


def log_in(page, url, username, password):
    page.goto(f"{url}/login/")
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    page.click("main button")
    page.wait_for_url(lambda address: "/login/" not in address)
