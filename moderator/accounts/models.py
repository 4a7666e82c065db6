from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """Logs name an actor by `username`, so it never changes, and nobody is deleted."""

    cap_usd = models.FloatField(null=True)  # a month
    cap_tokens = models.PositiveBigIntegerField(null=True)
    deactivations = models.PositiveIntegerField(default=0)

    def get_session_auth_hash(self) -> str:
        """A sign-in that a deactivation ended does not come back with the person."""
        return f"{super().get_session_auth_hash()}{self.deactivations or ''}"


class ApiToken(models.Model):
    """Only a digest is kept, so the database cannot give a token away."""

    user = models.ForeignKey(User, on_delete=models.CASCADE)
    name = models.CharField(max_length=60, default="Command line")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)
    for_assistant = models.BooleanField(default=False)  # It opens only /mcp and /a2a.


class OneTimeLink(models.Model):
    """An invitation; or, with a `user`, leave to choose a new password for them."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, on_delete=models.CASCADE, null=True)
    made_by = models.ForeignKey(User, on_delete=models.CASCADE, null=True, related_name="+")
    note = models.CharField(max_length=60, blank=True)
    administrator = models.BooleanField(default=False)
    cap_usd = models.FloatField(null=True)
    cap_tokens = models.PositiveBigIntegerField(null=True)
    expires_at = models.DateTimeField()


class Attempts(models.Model):
    """One rate limit's count for one account or address."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    until = models.DateTimeField(db_index=True)


class Charge(models.Model):
    """What one session cost its owner in one month. It outlives the session.

    With one row for the user, all of their sessions would queue for its lock on every turn.
    """

    user = models.ForeignKey(User, on_delete=models.CASCADE, db_index=False)
    month = models.DateField()
    session = models.UUIDField()
    tokens = models.BigIntegerField(default=0)
    usd = models.FloatField(default=0)
    unpriced_tokens = models.BigIntegerField(db_default=0)
    held_tokens = models.BigIntegerField(default=0)  # the most that its calls in flight could use
    held_usd = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["month", "user", "session"], name="one_charge_a_month")
        ]


class ListedPrice(models.Model):
    """What an endpoint last said that a model costs."""

    model = models.TextField(primary_key=True)
    prices = models.JSONField()


class Endpoint(models.Model):
    """A key or a server added on the settings page."""

    name = models.SlugField(max_length=40, unique=True)
    base_url = models.CharField(max_length=500, blank=True)
    encrypted_key = models.TextField(blank=True)


class DefaultModel(models.Model):
    """The model that new sessions take from one connection."""

    connection = models.SlugField(max_length=40, unique=True)
    model_id = models.CharField(max_length=300)


class Webhook(models.Model):
    """Where bookings are sent. There is at most one."""

    encrypted_url = models.TextField()
    encrypted_secret = models.TextField()


class ToolServer(models.Model):
    """An MCP server. Its command or address is encrypted with its secrets, as it may hold one."""

    name = models.SlugField(max_length=24, unique=True)
    encrypted_access = models.TextField()
    tools = models.TextField(default="[]")  # JSON. PostgreSQL's jsonb would reorder a schema.


class RemoteAgent(models.Model):
    """An A2A agent, with its address and its key."""

    name = models.SlugField(max_length=40, unique=True)
    encrypted_access = models.TextField()


class SearchEndpoint(models.Model):
    """Where models with no web search of their own search. There is at most one."""

    encrypted_url = models.TextField()


class PhoneAccess(models.Model):
    """The network address that `moot serve` also listens on. There is at most one."""

    address = models.CharField(max_length=15)


class PairingCode(models.Model):
    user = models.ForeignKey(User, on_delete=models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Device(models.Model):
    """A phone's sign-in holds only while its row exists."""

    user = models.ForeignKey(User, on_delete=models.CASCADE)
    name = models.CharField(max_length=60)
    created_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()
