from django.urls import path

from moderator.accounts import tool_views as tools

urlpatterns = [
    path("settings/mcp", tools.save, name="save_server"),
    path("settings/mcp/<slug:name>/check", tools.check, name="check_server"),
    path("settings/mcp/<slug:name>/mark", tools.mark, name="mark_tools"),
    path("settings/mcp/<slug:name>/remove", tools.remove, name="remove_server"),
    path("settings/search", tools.set_search, name="set_search"),
    path("settings/search/remove", tools.remove_search, name="remove_search"),
]
