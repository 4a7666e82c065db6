from moot.core.feature import Feature

TOOLS: tuple[type[Feature], ...] = ()
