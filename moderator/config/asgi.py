"""The ASGI application. Importing it starts the keeper, the indexing and the notices' sender."""

import os
from typing import Any, cast

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "moderator.config.settings")


def _application() -> Any:
    pages = get_asgi_application()

    from channels.auth import AuthMiddlewareStack
    from channels.routing import ProtocolTypeRouter, URLRouter
    from django.apps import apps
    from django.conf import settings
    from django.urls import re_path
    from servestatic import ServeStaticASGI

    from moderator.config.backlog import Backlog
    from moderator.config.capacity import use_a_pool
    from moderator.config.proxy import Forwarded
    from moderator.config.traffic import Observed
    from moderator.history.summaries import start_following
    from moderator.networks.gate import Gate
    from moderator.networks.sockets.consumer import network_socket
    from moderator.notices.sender import start_sending
    from moderator.protocols.gate import Handover
    from moderator.sessions.consumers import SessionConsumer
    from moderator.sessions.tasks import keeper

    static = ServeStaticASGI(
        Handover(pages), max_age=0, autorefresh=settings.DEBUG, allow_all_origins=False
    )
    htmx = f"{apps.get_app_config('django_htmx').path}/static"
    for folder in [*reversed(settings.STATICFILES_DIRS), htmx]:  # Later files replace earlier ones.
        static.add_files(str(folder), prefix=settings.STATIC_URL)
    feed = re_path(r"^ws/networks/(?P<network_id>[^/]+)/?$", cast(Any, network_socket))
    # One route for every other socket, so that an unknown path is refused like an unknown session.
    route = re_path(r"^(?:ws/sessions/(?P<session_id>[^/]+)/?$)?", SessionConsumer.as_asgi())
    use_a_pool()
    keeper.start(threads=0 if settings.REDIS_URL else 128)
    start_following()
    start_sending()
    both = ProtocolTypeRouter(
        {"http": Gate(static), "websocket": AuthMiddlewareStack(URLRouter([feed, route]))}
    )
    return Backlog(Forwarded(Observed(both), settings.MOOT_TRUSTED_PROXIES))


application = _application()
