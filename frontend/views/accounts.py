"""Logging in, the first account, invitations, and one's own password and token."""

from typing import Any

from django import forms
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.forms import UserCreationForm, UsernameField
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from rest_framework.authtoken.models import Token

from annotator.common.messages import localised
from annotator.projects import first_account, people
from frontend.views.pages import user_of
from models_engine.messages import Refusal

_BACKEND = "django.contrib.auth.backends.ModelBackend"


class NewAccountForm(UserCreationForm):
    first_name = forms.CharField(label=_("Your name"), max_length=150, required=False)

    class Meta:
        model = User
        fields = ["username", "first_name"]
        field_classes = {"username": UsernameField}
        help_texts = {"username": _("What you log in with: letters or digits, without spaces.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, not all of them digits.")
        self.fields["password2"].help_text = ""


class LoginView(auth.LoginView):
    template_name = "frontend/accounts/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(no_account_yet=not User.objects.exists(), **kwargs)


class AccountView(auth.PasswordChangeView):
    template_name = "frontend/accounts/account.html"

    def get_success_url(self) -> str:
        return f"{reverse('account')}?changed=1"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        token = Token.objects.filter(user=user_of(self.request)).first()
        return super().get_context_data(token_made_at=token and token.created, **kwargs)


@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not first_account.is_setup_token(token):
        raise Http404
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        account = form.save(commit=False)
        try:
            first_account.create_first_account(account=account)
        except Refusal as refusal:
            form.add_error(None, localised(refusal.message))
        else:
            login(request, account, _BACKEND)
            return redirect("home")
    return render(request, "frontend/accounts/setup.html", {"form": form})


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = get_object_or_404(people.usable_invitations(), token=token)
    known = request.user.is_authenticated
    form = NewAccountForm(None if known else request.POST or None)
    if request.method == "POST" and (known or form.is_valid()):
        account = user_of(request) if known else form.save(commit=False)
        try:
            people.accept_invitation(invitation=invitation, account=account)
        except Refusal as refusal:
            raise Http404 from refusal
        login(request, account, _BACKEND)
        return redirect("home")
    return render(request, "frontend/accounts/join.html", {"form": form, "invitation": invitation})
