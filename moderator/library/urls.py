from django.urls import path

from moderator.library import policy_views as policies
from moderator.library import preset_views as presets
from moderator.library import views

urlpatterns = [
    path("policies", policies.page, name="policies"),
    path("policies/new", policies.add, name="add_policy"),
    path("policies/<int:policy_id>", policies.edit, name="edit_policy"),
    path("policies/<int:policy_id>/delete", policies.delete, name="delete_policy"),
    path(
        "precedents/<int:precedent_id>/delete", policies.remove_precedent, name="remove_precedent"
    ),
    path("sessions/<uuid:session_id>/checks", policies.check, name="check"),
    path("presets", presets.page, name="presets"),
    path("presets/new", presets.add, name="add_preset"),
    path("presets/upload", presets.upload, name="upload_preset"),
    path("presets/<int:preset_id>", presets.rename, name="rename_preset"),
    path("presets/<int:preset_id>/file", presets.download, name="download_preset"),
    path("presets/<int:preset_id>/delete", presets.delete, name="delete_preset"),
    path("sessions/<uuid:session_id>/preset", presets.from_session, name="session_preset"),
    path("lessons", views.lessons, name="lessons"),
    path("lessons/new", views.add, name="add_lesson"),
    path("lessons/<int:lesson_id>", views.edit, name="edit_lesson"),
    path("lessons/<int:lesson_id>/delete", views.delete, name="delete_lesson"),
]
