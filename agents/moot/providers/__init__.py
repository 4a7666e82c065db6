"""Ways to reach a model. SDKs load on first use, which keeps an idle server small."""
