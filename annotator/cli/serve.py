import os
import signal
import sys
import threading
import webbrowser
from pathlib import Path

import click

from annotator.cli.neural import worker_option
from annotator.cli.output import say, system_language
from annotator.serving.addresses import is_loopback, needs_https, server_urls
from annotator.startup import set_up_django
from annotator.windows import console_ignoring_clicks
from models_engine.messages import Message, Refusal

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--host", default="127.0.0.1", help="0.0.0.0 serves the local network.")
@click.option("--port", default=8000, type=click.IntRange(1, 65535), show_default=True)
@click.option(
    "--https/--plain-http",
    default=None,
    envvar="ZHUANMING_HTTPS",
    help="Default: HTTPS beyond this computer, unless ZHUANMING_PUBLIC_URL names a proxy.",
)
@click.option(
    "--certificate",
    type=_FILE,
    envvar="ZHUANMING_CERTIFICATE",
    help="Your own for HTTPS, as PEM. Default: the server makes one.",
)
@click.option(
    "--key",
    type=_FILE,
    envvar="ZHUANMING_KEY",
    help="The certificate's key, if it is in another file.",
)
@click.option("--workers", type=click.IntRange(0, 64), help="Default: from 2 to 4, by the cores.")
@click.option("--demo", is_flag=True, help="Add a small project to try things on.")
@click.option("--open", "opens", is_flag=True, help="Open it in the browser.")
@worker_option
def command(
    host: str,
    port: int,
    https: bool | None,
    certificate: Path | None,
    key: Path | None,
    workers: int | None,
    demo: bool,
    opens: bool,
    unwanted_queues: tuple[str, ...],
) -> None:
    """Migrate, then run the web server and workers until stopped."""
    if not is_loopback(host):
        # A classroom reaches us by whichever name or address the network gives this machine.
        os.environ["ZHUANMING_ALLOWED_HOSTS"] = os.environ.get("ZHUANMING_ALLOWED_HOSTS") or "*"
    elif host not in ("127.0.0.1", "localhost", "::1"):
        os.environ.setdefault("ZHUANMING_ALLOWED_HOSTS", host)
    if key and not certificate:
        raise Refusal("--key needs --certificate.")
    if https is None:
        https = bool(certificate) or needs_https(host, os.environ.get("ZHUANMING_PUBLIC_URL", ""))
    os.environ["ZHUANMING_HTTPS"] = "yes" if https else "no"
    set_up_django()
    from django.conf import settings
    from django.utils import translation

    from annotator.common.checkpoints import safe_checkpoints
    from annotator.demo.services import offer_demo
    from annotator.jobs.kinds import DEFAULT_QUEUE
    from annotator.projects.first_account import setup_token
    from annotator.serving import database, web
    from annotator.serving.children import worker_processes
    from annotator.serving.schedule import Chores
    from annotator.tagging.drivers import Driver
    from annotator.upkeep.locks import presence

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with console_ignoring_clicks(), database.sole_server(), presence(), safe_checkpoints():
        tls = None
        if https:
            from annotator.serving import certificates  # Large, and Wine 8 cannot load it.

            tls = certificates.for_server(host, certificate, key)
        server = web.listen(host, port, tls.context if tls else None)
        database.prepare_database()
        if demo:
            with translation.override(system_language()):
                offer_demo()
        urls = (
            [settings.PUBLIC_URL] if settings.PUBLIC_URL else server_urls(host, port, https=https)
        )
        count = min(max((os.cpu_count() or 1) - 1, 2), 4) if workers is None else workers
        wanted = {driver.queue.name for driver in Driver.by_engine.values() if driver.is_set_up()}
        slow = sorted(wanted.difference(unwanted_queues)) if count else []
        with worker_processes([DEFAULT_QUEUE] * count + slow):
            say(Message("Data folder: %(folder)s", folder=str(settings.HOME)))
            for url in urls:
                say(Message("Zhuanming is running at %(url)s/", url=url))
            if tls:
                _explain_https(tls.fingerprint, is_self_signed=not certificate)
            elif not (is_loopback(host) or settings.BEHIND_HTTPS):
                say(
                    Message("This is plain HTTP: whoever can watch the network can read passwords.")
                )
            link = urls[0]
            if token := setup_token():
                link = f"{urls[0]}/setup/{token}/"
                say(Message("Create your account with this one-time link: %(link)s", link=link))
            if opens:  # Some browsers' commands return only when their window closes.
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            Chores().start()
            server.run()


def _explain_https(fingerprint: str, *, is_self_signed: bool) -> None:
    say(Message("The certificate's SHA-256 fingerprint: %(fingerprint)s", fingerprint=fingerprint))
    if is_self_signed:
        say(
            Message(
                "Each browser warns once that it does not know this certificate. Compare the "
                "fingerprint that it shows, then choose “Advanced” and go on to the address."
            )
        )
