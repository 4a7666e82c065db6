from django.urls import path

from moderator.history import branch_views as branches
from moderator.history import inbox_views as inbox
from moderator.history import list_views as lists
from moderator.history import replay_views as replays
from moderator.history import spending_views as spending
from moderator.history import views

urlpatterns = [
    path("inbox", inbox.inbox, name="inbox"),
    path("inbox/pulse", inbox.pulse, name="pulse"),
    path("spending", spending.page, name="spending"),
    path("sessions/", lists.sessions, name="history"),
    path("sessions/import", views.upload, name="import"),
    path("sessions/recording", views.open_a_recording, name="recording"),
    path("sessions/recordings", views.list_recordings, name="recordings"),
    path("sessions/<uuid:session_id>/export.<slug:kind>", views.export, name="export"),
    path("sessions/<uuid:session_id>/replay", replays.replay, name="replay"),
    path("sessions/<uuid:session_id>/replay/frame", replays.frame, name="frame"),
    path("sessions/<uuid:session_id>/trace", replays.traced, name="trace"),
    path("sessions/<uuid:session_id>/fork", branches.fork, name="fork"),
    path("sessions/<uuid:session_id>/branches", branches.listed, name="branches"),
    path("sessions/<uuid:session_id>/compare/<uuid:other_id>", branches.compare, name="compare"),
    path("sessions/<uuid:session_id>/delete", views.delete, name="delete"),
]
