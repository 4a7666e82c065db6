"""What a trip and a project share: versions of a plan, their approval, and bookings."""
