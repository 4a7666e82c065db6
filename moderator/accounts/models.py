from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    pass


class ApiToken(models.Model):
    """Only a digest is kept, so the database cannot give a token away."""

    user = models.ForeignKey(User, on_delete=models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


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
