from moot.core.feature import Feature

POLICIES: tuple[type[Feature], ...] = ()
