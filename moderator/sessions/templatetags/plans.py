"""Prices and choices, for the templates of trips and plans."""

from datetime import datetime
from decimal import Decimal

from django.template import Library
from django.utils import timezone

from moot.blocks import menus
from moot.core import words
from moot.features.plans.items import Version

register = Library()

register.filter("reasons", menus.stated_reasons)


@register.filter
def money(amount: Decimal, version: Version) -> str:
    return version.money(amount)


@register.filter
def age(moment: datetime) -> str:
    days = (timezone.now() - moment).days
    return "under a day old" if days < 1 else f"{words.counted(days, 'day')} old"
