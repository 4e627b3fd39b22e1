"""Logging in, the first account, invitations, and one's own password and token."""

from typing import Any

from django import forms
from django.contrib.auth import authenticate, login, logout
from django.contrib.auth import views as auth
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    SetPasswordForm,
    UserCreationForm,
    UsernameField,
)
from django.contrib.auth.hashers import check_password
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from annotator.common.messages import localised
from annotator.projects import first_account, passwords, people
from annotator.projects.logins import account_named, refuse_if_taken
from annotator.projects.models import Invitation
from annotator.projects.throttling import admits_link, remember_browser
from frontend.views.pages import user_of
from models_engine.messages import Refusal

_BACKEND = "django.contrib.auth.backends.ModelBackend"
_PASSWORD_RULE = _("At least 8 characters, not all of them digits.")
_SAME_PASSWORD = _("The new password is the same as the old one.")
_HALF_LOGGED_IN = "has_shown_a_handed_out_password"
_SECONDS_TO_CHOOSE = 15 * 60


class NewAccountForm(UserCreationForm):
    first_name = forms.CharField(label=_("Your name"), max_length=150, required=False)

    class Meta:
        model = User
        fields = ["username", "first_name"]
        field_classes = {"username": UsernameField}
        labels = {"username": _("Login")}
        help_texts = {"username": _("What you log in with: letters or digits, without spaces.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _PASSWORD_RULE
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        try:
            refuse_if_taken(typed)
        except Refusal as refusal:
            raise forms.ValidationError(localised(refusal.message)) from None
        return typed


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("The login or the password is wrong. In the password, capitals matter.")
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("Login")

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        account = account_named(typed)
        return account.username if account else typed


class ThrottledPasswordChangeForm(PasswordChangeForm):
    def __init__(self, request: HttpRequest, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.request = request

    def clean_old_password(self) -> str:
        typed: str = self.cleaned_data["old_password"]
        if not authenticate(self.request, username=self.user.get_username(), password=typed):
            raise forms.ValidationError(self.error_messages["password_incorrect"])
        return typed

    def clean_new_password1(self) -> str:
        typed: str = self.cleaned_data["new_password1"]
        if typed == self.cleaned_data.get("old_password"):
            raise forms.ValidationError(_SAME_PASSWORD)
        return typed


class OwnPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = _PASSWORD_RULE
        self.fields["new_password1"].widget.attrs["autofocus"] = True
        self.fields["new_password2"].help_text = ""

    def clean_new_password1(self) -> str:
        typed: str = self.cleaned_data["new_password1"]
        if check_password(typed, self.user.password):
            raise forms.ValidationError(_SAME_PASSWORD)
        return typed


class LoginView(auth.LoginView):
    template_name = "frontend/accounts/login.html"
    form_class = LoginForm

    def form_valid(self, form: Any) -> HttpResponse:
        account = form.get_user()
        if passwords.is_handed_out(account):
            return _ask_for_own_password(self.request, account, self.get_success_url())
        if _HALF_LOGGED_IN in self.request.session:
            self.request.session.flush()  # Someone else has begun here, and left.
        return remember_browser(super().form_valid(form), account)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(no_account_yet=not User.objects.exists(), **kwargs)


class AccountView(auth.PasswordChangeView):
    template_name = "frontend/accounts/account.html"
    form_class = ThrottledPasswordChangeForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def form_valid(self, form: Any) -> HttpResponse:
        return remember_browser(super().form_valid(form), form.user)

    def get_success_url(self) -> str:
        return f"{reverse('account')}?changed=1"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        token = user_of(self.request).api_tokens.order_by("pk").last()
        return super().get_context_data(token_made_at=token and token.created_at, **kwargs)


def _ask_for_own_password(request: HttpRequest, account: User, page: str) -> HttpResponse:
    """Nobody is logged in until it is chosen, so no page or route has to ask about it."""
    logout(request)
    request.session[_HALF_LOGGED_IN] = [account.pk, account.get_session_auth_hash(), page]
    request.session.set_expiry(_SECONDS_TO_CHOOSE)
    return redirect("own-password")


@never_cache
def own_password(request: HttpRequest) -> HttpResponse:
    account_id, proof, page = request.session.get(_HALF_LOGGED_IN, (None, "", ""))
    account = User.objects.filter(pk=account_id, is_active=True).first()
    if not (account and constant_time_compare(proof, account.get_session_auth_hash())):
        return redirect("login")
    form = OwnPasswordForm(account, request.POST or None)
    if not form.is_valid():
        return render(request, "frontend/accounts/own_password.html", {"form": form})
    request.session.flush()
    if not passwords.replace_handed_out(account, form.cleaned_data["new_password1"]):
        return redirect("login")
    return _enter(request, account, page)


@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not admits_link(request, token, is_right=first_account.is_setup_token(token)):
        raise Http404
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        account = form.save(commit=False)
        try:
            first_account.create_first_account(account=account)
        except Refusal as refusal:
            form.add_error(None, localised(refusal.message))
        else:
            return _enter(request, account)
    return render(request, "frontend/accounts/setup.html", {"form": form})


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    if not admits_link(request, token, is_right=Invitation.objects.filter(token=token).exists()):
        raise Http404
    invitation = get_object_or_404(people.usable_invitations(), token=token)
    given = request.POST if request.method == "POST" else None
    form: NewAccountForm | PasswordChangeForm | None = None
    if not request.user.is_authenticated:
        form = NewAccountForm(given)
    elif passwords.is_known_outside(user_of(request), invitation.project):
        form = ThrottledPasswordChangeForm(request, user=user_of(request), data=given)
    if given is not None and (form is None or form.is_valid()):
        account = form.save(commit=request.user.is_authenticated) if form else user_of(request)
        try:
            people.accept_invitation(invitation=invitation, account=account)
        except Refusal as refusal:
            raise Http404 from refusal
        return _enter(request, account)
    return render(request, "frontend/accounts/join.html", {"form": form, "invitation": invitation})


def _enter(request: HttpRequest, account: User, page: str = "home") -> HttpResponse:
    login(request, account, _BACKEND)
    return remember_browser(redirect(page), account)
