"""The solver counts in ticks: minutes of working time, with nights and days off cut out."""

from datetime import datetime, time, timedelta

from moot.scheduling.problem import Problem
from moot.scheduling.times import DAY, working_day

NEVER = 10**12


class Clock:
    def __init__(self, problem: Problem) -> None:
        self._opens, closes = working_day(problem.hours)
        self.day = closes - self._opens
        self._week = 7 if problem.weekends else 5
        monday = problem.start.date() - timedelta(days=problem.start.weekday())
        self._zero = datetime.combine(monday, time())

    def tick(self, when: datetime) -> int:
        days, minute = divmod(-((self._zero - when) // timedelta(minutes=1)), DAY)
        weeks, weekday = divmod(days, 7)
        today = min(max(minute - self._opens, 0), self.day) if weekday < self._week else 0
        return (weeks * self._week + min(weekday, self._week)) * self.day + today

    def limit(self, when: datetime | None) -> int:
        return NEVER if when is None else self.tick(when)

    def start(self, tick: int) -> datetime:
        days, minute = divmod(tick, self.day)
        weeks, weekday = divmod(days, self._week)
        return self._zero + timedelta(days=weeks * 7 + weekday, minutes=self._opens + minute)

    def end(self, tick: int) -> datetime:
        """Between two days, a tick is this evening as an end and next morning as a start."""
        return self.start(tick - 1) + timedelta(minutes=1)

    def works_at(self, when: datetime) -> bool:
        return self.start(self.tick(when)) == when

    def unbroken(self, tick: int, minutes: int) -> int:
        """The first start from `tick` that gets something done in one day, if it fits in one."""
        left = self.day - tick % self.day
        return tick + left if left < minutes <= self.day < DAY else tick
