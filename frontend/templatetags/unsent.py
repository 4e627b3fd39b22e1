from django import template
from django.contrib.auth.models import User

register = template.Library()


@register.filter
def storage_owner(user: User) -> str:
    """Names the browser's store of unsent work.

    The id alone could be another person's, from an earlier installation at this address.
    """
    return f"{user.pk}-{user.date_joined.timestamp():.0f}"
