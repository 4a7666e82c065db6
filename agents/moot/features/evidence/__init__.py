"""Documents that the seats can cite, and the checks on what they cite."""
