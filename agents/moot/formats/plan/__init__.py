"""Any goal with tasks, people and deadlines: code schedules it, and seats choose and criticise."""
