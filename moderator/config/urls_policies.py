from django.urls import path

from moderator.library import policy_views as views

urlpatterns = [
    path("policies", views.page, name="policies"),
    path("policies/new", views.add, name="add_policy"),
    path("policies/<int:policy_id>", views.edit, name="edit_policy"),
    path("policies/<int:policy_id>/delete", views.delete, name="delete_policy"),
    path("precedents/<int:precedent_id>/delete", views.remove_precedent, name="remove_precedent"),
    path("sessions/<uuid:session_id>/checks", views.check, name="check"),
]
