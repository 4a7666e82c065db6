"""The ways in: a password, the owner's link, an invitation and a reset link."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods

from moderator.accounts import links
from moderator.accounts.credentials import checked_email, new_password
from moderator.accounts.limits import BAD_LINKS, PasswordTry, address_of
from moderator.accounts.models import User
from moderator.accounts.refusals import refused
from moderator.accounts.tokens import user_with_link
from moderator.accounts.usernames import as_stored
from moot.core.errors import Refusal, TooMany


def _uses_passwords() -> bool:
    return User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


class _LimitedForm(AuthenticationForm):
    def clean_username(self) -> str:
        return as_stored(self.cleaned_data["username"])

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        if self.errors:
            return self.cleaned_data
        attempt = PasswordTry(self.request, self.cleaned_data["username"])
        cleaned = super().clean()
        attempt.take_back()
        return cleaned


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = _LimitedForm
    extra_context = {"uses_passwords": _uses_passwords}

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)
        except TooMany as refusal:
            context = self.get_context_data(form=None, problem=str(refusal))
            return refused(refusal, self.render_to_response(context))


def bad_link(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    """A good link is never limited: none can be guessed, and a whole office shares an address."""
    try:
        BAD_LINKS.count(address_of(request))
    except TooMany as refusal:
        return refused(refusal, render(request, "accounts/too_many.html", {"problem": refusal}))
    return render(request, f"accounts/{template}.html", context, status=403)


@login_not_required
@require_GET
def enter(request: HttpRequest) -> HttpResponse:
    if user := user_with_link(request.GET.get("key", "")):
        login(request, user)
    elif not request.user.is_authenticated:
        return bad_link(request, "sign_in", bad_link=True, uses_passwords=_uses_passwords)
    return redirect("home")


@login_not_required
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest) -> HttpResponse:
    if not (link := links.find(request.GET.get("code", ""), invitation=True)):
        return bad_link(request, "join", days=links.INVITATION_DAYS)
    if request.method != "POST":
        return render(request, "accounts/join.html", {"link": link})
    form = request.POST
    try:
        email, password = checked_email(form.get("email", "")), new_password(form)
        login(request, links.accept(link, form.get("username", ""), password, email))
    except Refusal as refusal:
        return render(request, "accounts/join.html", {"link": link, "problem": refusal}, status=422)
    return redirect("home")


@login_not_required
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
def reset(request: HttpRequest) -> HttpResponse:
    link = links.find(request.GET.get("code", ""), invitation=False)
    if not link or not link.user:
        return bad_link(request, "reset", hours=links.RESET_HOURS)
    if request.method != "POST":
        return render(request, "accounts/reset.html", {"link": link})
    try:
        links.set_password(link.user, new_password(request.POST), link)
    except Refusal as refusal:
        context = {"link": link, "problem": refusal}
        return render(request, "accounts/reset.html", context, status=422)
    login(request, link.user)
    return redirect("home")
